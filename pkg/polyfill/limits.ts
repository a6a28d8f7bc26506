// Old pages derive their launches from the reported limits, by rules that hold only for the GPUs of their day.

import { WebCLDevice, WebCLKernel } from "../src/webcl/classes.js";
import { CL } from "../src/webcl/constants.js";
import { wrap } from "./patch.js";

/** This is only what is reported. A launch with a larger group still runs. */
const WORK_GROUP_SIZE = 256;

export function reportOldLimits(): void {
  wrap(WebCLDevice, "getInfo", (getInfo, ...args) => {
    const [name] = args;
    const value = getInfo(...args);
    if (name === CL.DEVICE_MAX_WORK_GROUP_SIZE) return WORK_GROUP_SIZE;
    return name === CL.DEVICE_MAX_WORK_ITEM_SIZES ? value.map(() => WORK_GROUP_SIZE) : value;
  });
  wrap(WebCLKernel, "getWorkGroupInfo", (getInfo, ...args) => {
    const [device, name] = args;
    if (name !== CL.KERNEL_WORK_GROUP_SIZE) return getInfo(...args);
    const [x, y, z] = getInfo(device, CL.KERNEL_COMPILE_WORK_GROUP_SIZE);
    return Math.max(WORK_GROUP_SIZE, x * y * z);
  });
}
