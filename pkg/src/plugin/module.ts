// The JavaScript module that stands for a `.cl` file.

import { exportedName } from "../call/function.js";
import type { Compiled } from "./compile.js";

/** @internal A bundler drops each kernel that is not imported. Local names keep clear of JavaScript's keywords. */
export function writeModule({ program, kernels }: Compiled): string {
  const lines = [
    'import { defineKernel } from "webcl-wgpu/kernels";',
    `const program = ${JSON.stringify(program)};`,
  ];
  for (const [index, kernel] of kernels.entries()) {
    lines.push(
      `const kernel${index} = /* @__PURE__ */ defineKernel(program, ${JSON.stringify(kernel)});`,
      `export { kernel${index} as ${exportedName(kernel.name, kernels)} };`,
    );
  }
  return `${lines.join("\n")}\n`;
}
