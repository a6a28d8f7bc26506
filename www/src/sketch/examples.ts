import bug from "../../examples/bug.cl?raw";
import doubles from "../../examples/doubles.cl?raw";
import edges from "../../examples/edges.cl?raw";
import heat from "../../examples/heat.cl?raw";
import hello from "../../examples/hello.cl?raw";
import histogram from "../../examples/histogram.cl?raw";
import julia from "../../examples/julia.cl?raw";
import mosaic from "../../examples/mosaic.cl?raw";
import nbody from "../../examples/nbody.cl?raw";
import pathtracer from "../../examples/pathtracer.cl?raw";
import reduce from "../../examples/reduce.cl?raw";
import ripples from "../../examples/ripples.cl?raw";
import saxpy from "../../examples/saxpy.cl?raw";
import spheres from "../../examples/spheres.cl?raw";
import { type ArgSettings, createSketch, type Sketch, type SketchInput } from "./sketch.js";

function slider(name: string, value: number, min: number, max: number): ArgSettings {
  return { name, from: "slider", value: String(value), min: String(min), max: String(max) };
}

/** Each has the settings in which it differs from what its kernels suggest. */
const SETTINGS: SketchInput[] = [
  {
    name: "Julia set",
    source: julia,
    steps: [{ kernel: "julia", global: "512 × 384", args: [slider("twist", 0.155, 0.1, 0.3)] }],
  },
  {
    name: "First steps: a·x + y",
    source: saxpy,
    steps: [{ kernel: "saxpy", args: [{ name: "a", value: "2" }] }],
  },
  { name: "printf", source: hello, steps: [{ kernel: "hello", global: "8", local: "4" }] },
  {
    name: "Image filter",
    source: edges,
    steps: [{ kernel: "edges", args: [slider("strength", 4, 0, 10)] }],
    buffers: [{ name: "photo", length: "512 × 384" }],
  },
  {
    name: "Reduction",
    source: reduce,
    steps: [{ kernel: "reduce", local: "128" }],
    buffers: [{ name: "sums", length: "groups" }],
  },
  {
    name: "Histogram with atomics",
    source: histogram,
    steps: [{ kernel: "histogram", local: "256" }],
    buffers: [
      { name: "samples", fill: "random", length: "65536" },
      { name: "bins", length: "64", view: "plot" },
    ],
  },
  {
    name: "Heat, in steps",
    source: heat,
    rounds: "200",
    steps: [
      {
        kernel: "diffuse",
        global: "64",
        args: [
          { name: "from", buffer: "rod" },
          { name: "to", buffer: "scratch" },
          {
            name: "bar",
            members: [
              { name: "rate", value: "0.25" },
              { name: "ends", value: "1, 0.5" },
            ],
          },
        ],
      },
      {
        kernel: "diffuse",
        global: "64",
        args: [
          { name: "from", buffer: "scratch" },
          { name: "to", buffer: "rod" },
        ],
      },
    ],
    buffers: [
      { name: "rod", fill: "zeros", view: "plot" },
      { name: "scratch", fill: "zeros" },
    ],
    shown: "rod",
  },
  {
    name: "N-body",
    source: nbody,
    steps: [
      { kernel: "move", global: "1024", local: "64" },
      { kernel: "fade", global: "512 × 384" },
      { kernel: "plot", global: "1024" },
    ],
    buffers: [
      { name: "bodies", length: "2048", fill: "random" },
      { name: "speeds", fill: "zeros" },
    ],
  },
  {
    name: "Path tracer",
    source: pathtracer,
    steps: [{ kernel: "trace", global: "320 × 240" }],
    buffers: [{ name: "light", fill: "zeros" }],
  },
  { name: "Ray tracer", source: spheres, steps: [{ kernel: "spheres", global: "512 × 320" }] },
  {
    name: "Ripples under the mouse",
    source: ripples,
    steps: [{ kernel: "ripples", global: "384 × 288" }],
    buffers: [{ name: "water", fill: "zeros", length: "384 × 288 × 2" }],
  },
  { name: "Mosaic in local memory", source: mosaic, steps: [{ kernel: "mosaic", global: "512 × 384" }] },
  { name: "Double precision", source: doubles, steps: [{ kernel: "series", global: "16" }] },
  { name: "A bug for the sanitizer", source: bug, steps: [{ kernel: "smooth", global: "16" }] },
];

export const EXAMPLES: Sketch[] = SETTINGS.map(createSketch);

export const BLANK: Sketch = createSketch({
  source: `kernel void square(global const float *x, global float *out)
{
    int i = get_global_id(0);
    out[i] = x[i] * x[i];
}
`,
});
