// What the playground knows of a kernel.

import type { DescribedArg, DescribedKernel } from "webcl-wgpu";

export interface Parameter extends DescribedArg {
  isWritten: boolean;
}

export interface Kernel extends DescribedKernel {
  args: Parameter[];
  /** The program may have variables that outlive a launch. */
  keepsState: boolean;
}

export const isMemory = ({ kind }: DescribedArg): boolean => kind === "buffer" || kind === "image";

/** This is the input that a launch's size follows, and that takes a file which is dropped on the page. */
export function mainInput({ args }: Kernel): Parameter | undefined {
  const memories = args.filter(isMemory);
  return memories.find(({ isWritten }) => !isWritten) ?? memories[0];
}
