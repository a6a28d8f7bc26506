// Colouring for the two languages, word by word. A C++ grammar would trip over address spaces.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";

function words(list: string, ...suffixes: string[]): Record<string, true> {
  const forms = (word: string) => ["", ...suffixes].map((suffix) => [word + suffix, true]);
  return Object.fromEntries(list.split(" ").flatMap(forms));
}

/** Colours the word after `#` or `@`. */
function directive(stream: StringStream): string {
  stream.eatWhile(/\w/);
  return "meta";
}

const CONTROL = "break case const continue default else for if return struct switch while";
const QUALIFIERS = "kernel global local constant private generic read_only write_only read_write";

export const OPENCL_C = StreamLanguage.define(
  clike({
    name: "OpenCL C",
    keywords: words(
      `${CONTROL} do enum goto inline restrict sizeof static typedef union volatile ${QUALIFIERS} ${QUALIFIERS.replace(/\w+/g, "__$&")}`,
    ),
    types: {
      ...words("char uchar short ushort int uint long ulong half float double", "2", "3", "4", "8", "16"),
      ...words("void bool signed unsigned size_t event_t sampler_t image1d_t image2d_t image3d_t"),
    },
    hooks: { "#": directive },
  }),
);

export const WGSL = StreamLanguage.define(
  clike({
    name: "WGSL",
    keywords: words(`${CONTROL} continuing fn let loop var`),
    types: { ...words("array atomic bool f32 i32 u32 ptr"), ...words("vec2 vec3 vec4", "f", "i", "u") },
    hooks: { "@": directive },
  }),
);
