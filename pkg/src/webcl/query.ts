// The types of the answers to `getInfo`, and the choice between the package's own answers and the runtime's.

import type { CL } from "./constants.js";
import { fail } from "./exception.js";

type Query<Name extends keyof typeof CL> = (typeof CL)[Name];
type TextQuery = Query<
  | `${"PLATFORM" | "DEVICE"}_${"PROFILE" | "VERSION" | "NAME" | "VENDOR" | "EXTENSIONS"}`
  | "DEVICE_OPENCL_C_VERSION"
  | "DRIVER_VERSION"
  | `PROGRAM_${"SOURCE" | "BUILD_OPTIONS" | "BUILD_LOG"}`
  | "KERNEL_FUNCTION_NAME"
>;
type FlagQuery = Query<
  | `DEVICE_${"AVAILABLE" | "COMPILER_AVAILABLE" | "ENDIAN_LITTLE" | "HOST_UNIFIED_MEMORY"}`
  | `DEVICE_${"ERROR_CORRECTION" | "IMAGE"}_SUPPORT`
  | "SAMPLER_NORMALIZED_COORDS"
>;
type ListQuery = Query<"DEVICE_MAX_WORK_ITEM_SIZES" | "KERNEL_COMPILE_WORK_GROUP_SIZE">;

/** What a `getInfo` gives. `Own` has the answers that are objects. It is unknown for a query that is not a constant. */
export type Answer<Name, Own = object> = number extends Name
  ? unknown
  : Name extends keyof Own
    ? Own[Name]
    : Name extends TextQuery
      ? string
      : Name extends FlagQuery
        ? boolean
        : Name extends ListQuery
          ? number[]
          : number;

/** @internal `own` has the answers that are the package's objects, or that WebCL gives otherwise than OpenCL. */
export function answer<Name extends number, Own extends object>(
  name: Name,
  own: Own,
  runtime: { query(name: number): unknown },
): Answer<Name, Own> {
  return (Object.hasOwn(own, name) ? Reflect.get(own, name) : runtime.query(name)) as Answer<Name, Own>;
}

/** @internal This stands in for the runtime where the package has all the answers. */
export const NO_OTHERS = {
  query: (name: number) => fail("INVALID_VALUE", `${String(name)} is not a query that this object answers`),
};
