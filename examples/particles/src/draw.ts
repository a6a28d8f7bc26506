// Draws particles as points, in plain WebGPU.

const SHADER = `
struct Point {
  @builtin(position) position: vec4f,
  @location(0) color: vec4f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) velocity: vec2f) -> Point {
  let heat = smoothstep(0.35, 0.6, length(velocity));
  return Point(vec4f(position, 0, 1), mix(vec4f(0.2, 0.5, 1, 1), vec4f(1, 0.6, 0.2, 1), heat));
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
  return point.color;
}`;

/** Gives a function that draws a buffer of particles, each of which is a position and a velocity. */
export function createRenderer(device: GPUDevice, canvas: HTMLCanvasElement) {
  const context = canvas.getContext("webgpu") as GPUCanvasContext;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });
  const module = device.createShaderModule({ code: SHADER });
  const attributes: GPUVertexAttribute[] = [
    { shaderLocation: 0, offset: 0, format: "float32x2" },
    { shaderLocation: 1, offset: 8, format: "float32x2" },
  ];
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module, buffers: [{ arrayStride: 16, attributes }] },
    fragment: { module, targets: [{ format }] },
    primitive: { topology: "point-list" },
  });

  return (particles: GPUBuffer, count: number) => {
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, clearValue: [0, 0, 0, 1], loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setVertexBuffer(0, particles);
    pass.draw(count);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
