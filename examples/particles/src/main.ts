import { configure, deviceDescriptor, pack } from "webcl-wgpu/kernels";
import { createRenderer } from "./draw";
import { type Particle, type Star, step } from "./particles.cl";

const COUNT = 100_000;
const LONGEST_STEP = 1 / 30;
const star: Star = { position: [0, 0], mass: 0.1 };

/** The particles start on circular orbits, in a quarter of a ring. The inner ones go faster, which makes a spiral. */
function createParticle(): Particle {
  const radius = 0.3 + 0.6 * Math.random();
  const angle = (Math.PI / 2) * Math.random();
  const speed = Math.sqrt(star.mass / radius);
  return {
    position: [radius * Math.cos(angle), radius * Math.sin(angle)],
    velocity: [-speed * Math.sin(angle), speed * Math.cos(angle)],
  };
}

const adapter = await navigator.gpu?.requestAdapter();
if (!adapter) {
  document.body.textContent = "This page needs WebGPU.";
  throw new Error("there is no WebGPU adapter");
}
const device = await adapter.requestDevice(deviceDescriptor(adapter));
configure({ device });

const bytes = pack(step.args.particles, Array.from({ length: COUNT }, createParticle));
const particles = device.createBuffer({
  size: bytes.length,
  usage: GPUBufferUsage.STORAGE | GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST,
});
device.queue.writeBuffer(particles, 0, bytes);

const draw = createRenderer(device, document.querySelector("canvas") as HTMLCanvasElement);
await step.warmUp(COUNT, { particles, star, dt: 0 });

let before: number | undefined;
requestAnimationFrame(function frame(now) {
  const dt = Math.min((now - (before ?? now)) / 1000, LONGEST_STEP);
  before = now;
  // The launch is submitted before the call returns, so the drawing comes after it with no await.
  step(COUNT, { particles, star, dt });
  draw(particles, COUNT);
  requestAnimationFrame(frame);
});
