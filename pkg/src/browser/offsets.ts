// wgpu gives a bind group's dynamic offsets as a view of the wasm module's memory. Dawn's bindings for Node take twice
// as long over that as over a list, and a small launch costs little else.

/** @internal In Node, makes the compute passes of a device of our own take a single dynamic offset as a list. */
export function listOffsets(device: GPUDevice): GPUDevice {
  if (!(globalThis as { process?: object }).process) return device;
  const createCommandEncoder = device.createCommandEncoder.bind(device);
  device.createCommandEncoder = (descriptor) => {
    const encoder = createCommandEncoder(descriptor);
    const beginComputePass = encoder.beginComputePass.bind(encoder);
    encoder.beginComputePass = (descriptor) => adaptPass(beginComputePass(descriptor));
    return encoder;
  };
  return device;
}

type Offsets = [offsets: Uint32Array, start: number, length: number];

function adaptPass(pass: GPUComputePassEncoder): GPUComputePassEncoder {
  const setBindGroup = pass.setBindGroup.bind(pass);
  const adapted = (index: number, group: GPUBindGroup | null, ...rest: Offsets) => {
    const offset = rest[2] === 1 ? rest[0][rest[1]] : undefined;
    return offset === undefined ? setBindGroup(index, group, ...rest) : setBindGroup(index, group, [offset]);
  };
  return Object.assign(pass, { setBindGroup: adapted });
}
