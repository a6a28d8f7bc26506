// As a worker, which has no import map: sends back the squares of the numbers that it is sent.

import { init } from "../../pkg/dist/index.js";

self.onmessage = async ({ data }) => {
  try {
    const webcl = await init();
    const context = webcl.createContext();
    const program = context.createProgram(
      "kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }",
    );
    program.build();
    const [kernel, queue] = [program.createKernel("square"), context.createCommandQueue()];
    const buffer = context.createBuffer(webcl.MEM_READ_WRITE, data.byteLength, data);
    kernel.setArg(0, buffer);
    queue.enqueueNDRangeKernel(kernel, 1, null, [data.length]);
    await queue.enqueueReadBuffer(buffer, false, 0, data.byteLength, data);
    self.postMessage([...data]);
  } catch (error) {
    self.postMessage(String(error));
  }
};
