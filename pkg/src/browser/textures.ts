// Copies between a texture and a buffer of packed pixels, at any width. WebGPU itself copies only rows that are a
// multiple of 256 bytes apart, so a shader moves the others to or from such rows. This file needs no wasm.

/** @internal */
export const TEXTURE_COPY_SRC = 1;
/** @internal */
export const TEXTURE_COPY_DST = 2;
const BUFFER_COPY_SRC = 4;
const BUFFER_COPY_DST = 8;
const BUFFER_STORAGE = 128;
const ROW_ALIGNMENT = 256;
const GROUP_SIZE = 64;
const MAX_GROUPS = 65_535;

/** These are OpenCL's numbers, by the two parts of a texture format's name. */
const CHANNEL_ORDERS: Record<string, number> = { r: 0x10b0, rg: 0x10b2, rgba: 0x10b5, bgra: 0x10b6 };
const CHANNEL_TYPES: Record<string, number> = {
  "8snorm": 0x10d0,
  "16snorm": 0x10d1,
  "8unorm": 0x10d2,
  "16unorm": 0x10d3,
  "8sint": 0x10d7,
  "16sint": 0x10d8,
  "32sint": 0x10d9,
  "8uint": 0x10da,
  "16uint": 0x10db,
  "32uint": 0x10dc,
  "16float": 0x10dd,
  "32float": 0x10de,
};

/** Each invocation makes one word of the target. The sizes are a row's bytes and the two pitches. */
const REPITCH = `
@group(0) @binding(0) var<storage> sizes: vec3u;
@group(0) @binding(1) var<storage> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(${GROUP_SIZE})
fn repitch(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = id.y * groups.x * ${GROUP_SIZE} + id.x;
  if index >= arrayLength(&destination) { return; }
  var word = 0u;
  for (var byte = 0u; byte < 4; byte++) {
    let at = index * 4 + byte;
    let origin = at / sizes.z * sizes.y + at % sizes.z;
    if at % sizes.z < sizes.x && origin / 4 < arrayLength(&source) {
      word |= extractBits(source[origin / 4], origin % 4 * 8, 8) << (byte * 8);
    }
  }
  destination[index] = word;
}`;

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

/** @internal An sRGB texture counts as its stored bytes. A format that OpenCL lacks gives nothing. */
export function formatOf({ format }: GPUTexture) {
  const [, channels = "", type = ""] = /^(r|rg|rgba|bgra)(\d+[a-z]+)(?:-srgb)?$/.exec(format) ?? [];
  const channelOrder = CHANNEL_ORDERS[channels];
  const channelType = CHANNEL_TYPES[type];
  if (!channelOrder || !channelType) return undefined;
  return { channelOrder, channelType, pixelBytes: (channels.length * Number.parseInt(type, 10)) / 8 };
}

function repitch(
  device: GPUDevice,
  encoder: GPUCommandEncoder,
  sizes: number[],
  from: GPUBuffer,
  to: GPUBuffer,
): GPUBuffer {
  const pipeline =
    pipelines.get(device) ??
    device.createComputePipeline({
      layout: "auto",
      compute: { module: device.createShaderModule({ code: REPITCH }) },
    });
  pipelines.set(device, pipeline);
  const inputs = device.createBuffer({ size: 16, usage: BUFFER_STORAGE | BUFFER_COPY_DST });
  device.queue.writeBuffer(inputs, 0, Uint32Array.from(sizes));
  const entries = [inputs, from, to].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const groups = Math.ceil(to.size / 4 / GROUP_SIZE);
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Math.min(groups, MAX_GROUPS), Math.ceil(groups / MAX_GROUPS));
  pass.end();
  return inputs;
}

function copy(device: GPUDevice, texture: GPUTexture, pixels: GPUBuffer, isToTexture: boolean): void {
  const { width, height, depthOrArrayLayers: depth } = texture;
  const rowBytes = width * (formatOf(texture)?.pixelBytes ?? 0);
  const bytesPerRow = Math.ceil(rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const usage = BUFFER_STORAGE | BUFFER_COPY_SRC | BUFFER_COPY_DST;
  const padded =
    bytesPerRow !== rowBytes && device.createBuffer({ size: bytesPerRow * height * depth, usage });
  const rows = { buffer: padded || pixels, bytesPerRow, rowsPerImage: height };
  const encoder = device.createCommandEncoder();
  let inputs: GPUBuffer | undefined;
  if (isToTexture) {
    if (padded) inputs = repitch(device, encoder, [rowBytes, rowBytes, bytesPerRow], pixels, padded);
    encoder.copyBufferToTexture(rows, { texture }, [width, height, depth]);
  } else {
    encoder.copyTextureToBuffer({ texture }, rows, [width, height, depth]);
    if (padded) inputs = repitch(device, encoder, [rowBytes, bytesPerRow, rowBytes], padded, pixels);
  }
  device.queue.submit([encoder.finish()]);
  if (padded) padded.destroy();
  inputs?.destroy();
}

/** @internal Submits a copy of the first mip level. The buffer needs the usages `STORAGE` and `COPY_DST`. */
export function copyFromTexture(device: GPUDevice, texture: GPUTexture, pixels: GPUBuffer): void {
  copy(device, texture, pixels, false);
}

/** @internal Submits a copy to the first mip level. The buffer needs the usages `STORAGE` and `COPY_SRC`. */
export function copyToTexture(device: GPUDevice, pixels: GPUBuffer, texture: GPUTexture): void {
  copy(device, texture, pixels, true);
}
