// `cargo test -p webcl-types` writes this file from the Rust types. Do not edit it.

export type Translation = {
/**
 * The list leaves out any kernel for which `diagnostics` has an error.
 */
kernels: Array<TranslatedKernel>, diagnostics: Array<Diagnostic>, };

export type TranslatedKernel = { name: string, args: Array<ArgInfo>, wgsl: string, layout: Layout,
/**
 * These and `lines` are present if a report was asked for.
 */
accesses?: Array<Access>, lines?: Array<Line>, };

/**
 * One access to memory in the source, and what becomes of its guard.
 */
export type Access = {
/**
 * An atomic counts as a write.
 */
access: "read" | "write",
/**
 * These are the names of what it may reach.
 */
objects: Array<string>,
/**
 * The guard is proved needless, dropped at each launch whose sizes allow, or kept.
 */
guard: "proved" | "launch" | "remains", reason: string, file: string, line: number, column: number, endLine: number, endColumn: number, };

/**
 * The source of one line of WGSL.
 */
export type Line = {
/**
 * Lines count from 1.
 */
wgslLine: number, file: string, line: number, column: number, endLine: number, endColumn: number, };

/**
 * A location is a range of source text. Lines and columns count from 1.
 */
export type Location = { file: string, line: number, column: number, endLine: number, endColumn: number, };

/**
 * A report is a diagnostic with its location looked up. Lines and columns count from 1.
 */
export type Diagnostic = { severity: Severity, code: string, message: string, section: string | null, file: string, line: number, column: number, endLine: number, endColumn: number,
/**
 * This text has all of the above with a source excerpt, for a terminal or a build log.
 */
rendered: string, };

export type Severity = "error" | "warning" | "note";

/**
 * WebCL's `getArgInfo`, and what a host needs to encode a value.
 */
export type ArgInfo = { name: string,
/**
 * This is the type as it was written, without `*`.
 */
typeName: string, addressQualifier: Space,
/**
 * Only an image has an access qualifier other than `none`.
 */
accessQualifier: "read_only" | "write_only" | "read_write" | "none", kind: ArgKind,
/**
 * This is the component type of a value or of what a pointer points to, if that is a scalar or vector.
 */
scalar?: ScalarName,
/**
 * The number of components is present with `scalar`.
 */
lanes?: number,
/**
 * This counts the bytes of a value or struct, or of one element that a pointer points to.
 */
size?: number,
/**
 * This is true for a pointer to `const` or `__constant` data, and otherwise absent.
 */
isConst?: boolean,
/**
 * This is the layout of a struct, or of a struct or array that a pointer points to.
 */
layout?: TypeLayout, };

export type ArgKind = "value" | "struct" | "buffer" | "local" | "image" | "sampler";

/**
 * A type as the compiler lays it out. Offsets and strides are in bytes.
 */
export type TypeLayout = { "kind": "number", scalar: ScalarName, lanes: number, } | { "kind": "array", length: number, stride: number, element: TypeLayout, } | { "kind": "struct", members: Array<MemberLayout>, };

/**
 * A union has only its first member, as in an initialiser. The members of an anonymous struct are those of its
 * parent. A pointer means nothing to a host, and is left out.
 */
export type MemberLayout = { name: string,
/**
 * The offset is from the start of the struct that lists this member.
 */
offset: number, type: TypeLayout, };

export type ScalarName = "char" | "uchar" | "short" | "ushort" | "int" | "uint" | "long" | "ulong" | "half" | "float" | "double";

export type Space = "private" | "local" | "global" | "constant";

/**
 * The host dispatches one workgroup for each of OpenCL's work-groups. All bindings are in group 0.
 */
export type Layout = {
/**
 * Version 2 has a packed binding or uneven groups, which a host for version 1 would misread.
 */
version: 1 | 2, entryPoint: string,
/**
 * The shader was made for this OpenCL local size.
 */
localSize: [number, number, number],
/**
 * The `__local` arguments were given these sizes.
 */
localArgs: Array<LocalArg>,
/**
 * The shader uses this much workgroup memory, the compiler's own included.
 */
localBytes: number,
/**
 * A buffer that the kernel never accesses has no binding.
 */
bindings: Array<Binding>,
/**
 * A translated kernel that prints has this entry for each call of `printf` in its program.
 */
formats?: Array<PrintfFormat>, };

export type LocalArg = { arg: number, bytes: number, };

export type PrintfFormat = { text: string, operands: Array<PrintfOperand>, };

/**
 * A record has no words for a constant `text`. It has a length and characters for a `string`.
 */
export type PrintfOperand = { "kind": "text", text: string, } | { "kind": "string" } | { "kind": "number", scalar: ScalarName, lanes: number, };

export type Binding = { binding: number, type: BindingType,
/**
 * The shader's array has elements of so many bytes, and the size of the bound range must be a multiple of that.
 */
stride: number, } & ({ "content": "inputs", size: number, fields: Array<Field>, } | { "content": "buffer", args: Array<number>, written: Array<number>, } | { "content": "packed", args: Array<number>, written: Array<number>, } | { "content": "tables", words: Array<number>, } | { "content": "variables", size: number, words: Array<number>, } | { "content": "spill", size: number, } | { "content": "printf" } | { "content": "watchdog", size: number, } | { "content": "suspended" } | { "content": "findings", size: number, });

/**
 * This is WebGPU's `GPUBufferBindingType`.
 */
export type BindingType = "uniform" | "storage" | "read-only-storage";

export type Field = {
/**
 * The offset is in bytes.
 */
offset: number, } & ({ "kind": "value", arg: number, size: number, } | { "kind": "size", arg: number, } | { "kind": "offset", arg: number, } | { "kind": "image", arg: number, field: ImageField, } | { "kind": "firstGroup", dimension: number, } | { "kind": "groupCount", dimension: number, } | { "kind": "globalOffset", dimension: number, } | { "kind": "workDim" } | { "kind": "printfSize" } | { "kind": "globalSize", dimension: number, });

export type ImageField = "width" | "height" | "depth" | "channelOrder" | "channelType";

export type Description = {
/**
 * The list is empty if `diagnostics` has an error.
 */
kernels: Array<DescribedKernel>, diagnostics: Array<Diagnostic>, };

export type DescribedKernel = { name: string, args: Array<DescribedArg>,
/**
 * The kernel asks for ids in so many dimensions. One that is chosen at run time does not count.
 */
dimensions: number,
/**
 * The kernel asks about its work-group, or has local memory, so its result may depend on the local size.
 */
usesGroups: boolean, requiredLocalSize: [number, number, number] | null, };

export type DescribedArg = {
/**
 * A struct, or a pointer to structs, has members, unless it holds a union or a pointer.
 */
members: Array<Member> | null, imageType: "1d" | "1d-buffer" | "1d-array" | "2d" | "2d-array" | "3d" | null,
/**
 * An image has this if the kernel reads or writes its pixels, and does so in one type.
 */
pixelType: PixelType | null, name: string,
/**
 * This is the type as it was written, without `*`.
 */
typeName: string, addressQualifier: Space,
/**
 * Only an image has an access qualifier other than `none`.
 */
accessQualifier: "read_only" | "write_only" | "read_write" | "none", kind: ArgKind,
/**
 * This is the component type of a value or of what a pointer points to, if that is a scalar or vector.
 */
scalar?: ScalarName,
/**
 * The number of components is present with `scalar`.
 */
lanes?: number,
/**
 * This counts the bytes of a value or struct, or of one element that a pointer points to.
 */
size?: number,
/**
 * This is true for a pointer to `const` or `__constant` data, and otherwise absent.
 */
isConst?: boolean,
/**
 * This is the layout of a struct, or of a struct or array that a pointer points to.
 */
layout?: TypeLayout, };

/**
 * A member is `count` scalars in a row. Nested structs are flattened.
 */
export type Member = {
/**
 * The name is a path such as `box.corners[1]`.
 */
name: string, offset: number, scalar: ScalarName, count: number, };

/**
 * The type in which a kernel reads or writes an image's pixels. OpenCL leaves the result undefined unless the
 * image's channels are of that kind.
 */
export type PixelType = "float" | "signed" | "unsigned";

/**
 * The report's code is `out-of-range`, `misaligned`, `data-race`, `divergent-barrier` or
 * `race-check-incomplete`.
 */
export type Finding = {
/**
 * An atomic counts as a write.
 */
access: "read" | "write" | "barrier",
/**
 * The declared type has so many bytes.
 */
size: number,
/**
 * This is the global id.
 */
workItem: [number, number, number],
/**
 * A pointer to nothing has no object.
 */
object: string | null, objectSize: number,
/**
 * The first byte is so far from the object's start, unless the offset overflowed.
 */
offset: number | null,
/**
 * The access reaches so many bytes past the end or, if negative, before the start.
 */
distance: number | null,
/**
 * This place in the source did so this often in the launch.
 */
count: number,
/**
 * The rival is the other party to a race or a divergence.
 */
rival: Rival | null, severity: Severity, code: string, message: string, section: string | null, file: string, line: number, column: number, endLine: number, endColumn: number,
/**
 * This text has all of the above with a source excerpt, for a terminal or a build log.
 */
rendered: string, };

export type Rival = {
/**
 * A work-item that came to no other barrier has no location.
 */
location: Location | null, access: "read" | "write" | "barrier", workItem: [number, number, number], };
