// Draws a buffer of pixels where it is, on the GPU.

import { columnCount, firstScalar, isStruct } from "../plan/element.js";
import type { Memory } from "../plan/plan.js";

const SHADER = `
  override width: u32;
  override floats: u32;
  @group(0) @binding(0) var<storage> words: array<u32>;

  @vertex fn corner(@builtin(vertex_index) at: u32) -> @builtin(position) vec4f {
    return vec4f(f32(at & 1) * 4 - 1, f32(at & 2) * 2 - 1, 0, 1);
  }

  @fragment fn pixel(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = (u32(position.y) * width + u32(position.x)) * max(floats, 1);
    if at >= arrayLength(&words) { return vec4f(0, 0, 0, 1); }
    if floats == 0 { return vec4f(unpack4x8unorm(words[at]).rgb, 1); }
    return vec4f(bitcast<vec3f>(vec3(words[at], words[at + min(1, floats - 1)], words[at + min(2, floats - 1)])), 1);
  }`;

export type Screen = (pixels: GPUBuffer) => ImageBitmap;

/** Only bytes of RGBA and floats can be drawn in this way. */
export function openScreen(device: GPUDevice, { element, picture }: Memory): Screen | undefined {
  const { width, height, depth } = picture;
  const lanes = columnCount(element);
  const isBytes = element.name === "uchar3" || element.name === "uchar4";
  const isFloats = firstScalar(element) === "float" && !isStruct(element);
  if (depth > 1 || !(isBytes || isFloats)) return undefined;
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("webgpu") as GPUCanvasContext;
  const module = device.createShaderModule({ code: SHADER });
  const constants = { width, floats: isBytes ? 0 : lanes === 3 ? 4 : lanes };
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, constants, targets: [{ format: "rgba8unorm" }] },
  });
  return (buffer) => {
    // Firefox forgets the configuration whenever a bitmap is taken.
    context.configure({ device, format: "rgba8unorm" });
    const view = context.getCurrentTexture().createView();
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({
        layout: pipeline.getBindGroupLayout(0),
        entries: [{ binding: 0, resource: { buffer } }],
      }),
    );
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return canvas.transferToImageBitmap();
  };
}
