import bug from "../examples/bug.cl?raw";
import doubles from "../examples/doubles.cl?raw";
import edges from "../examples/edges.cl?raw";
import hello from "../examples/hello.cl?raw";
import histogram from "../examples/histogram.cl?raw";
import julia from "../examples/julia.cl?raw";
import mosaic from "../examples/mosaic.cl?raw";
import nbody from "../examples/nbody.cl?raw";
import pathtracer from "../examples/pathtracer.cl?raw";
import reduce from "../examples/reduce.cl?raw";
import ripples from "../examples/ripples.cl?raw";
import saxpy from "../examples/saxpy.cl?raw";
import spheres from "../examples/spheres.cl?raw";
import type { Settings, Sketch } from "./sketch.js";

function slider(name: string, value: number, min: number, max: number): Settings {
  const fields = Object.entries({ from: "slider", value, min, max });
  return Object.fromEntries(fields.map(([field, text]) => [`${name}.${field}`, String(text)]));
}

/** Each with the settings in which it differs from what its signature suggests. */
export const EXAMPLES: Record<string, Sketch> = {
  "Julia set": {
    source: julia,
    settings: { "julia.global": "512, 384", ...slider("twist", 0.155, 0.1, 0.3) },
  },
  "First steps: a·x + y": { source: saxpy, settings: { "a.value": "2" } },
  printf: { source: hello, settings: { "hello.global": "8", "hello.local": "4" } },
  "Image filter": {
    source: edges,
    settings: { "edges.global": "512, 384", ...slider("strength", 4, 0, 10) },
  },
  Reduction: {
    source: reduce,
    settings: { "reduce.global": "1024", "reduce.local": "128", "sums.count": "8" },
  },
  "Histogram with atomics": {
    source: histogram,
    settings: {
      "histogram.global": "65536",
      "histogram.local": "256",
      "samples.fill": "random",
      "bins.count": "64",
      view: "plot",
    },
  },
  "N-body": {
    source: nbody,
    settings: {
      kernel: "*",
      "move.global": "1024",
      "move.local": "64",
      "plot.global": "1024",
      "plot.local": "",
      "fade.global": "512, 384",
      "fade.local": "",
      "bodies.count": "2048",
      "bodies.fill": "random",
      "speeds.fill": "zeros",
      shown: "pixels",
      view: "picture",
    },
  },
  "Path tracer": { source: pathtracer, settings: { "trace.global": "320, 240", "light.fill": "zeros" } },
  "Ray tracer": { source: spheres, settings: { "spheres.global": "512, 320" } },
  "Ripples under the mouse": {
    source: ripples,
    settings: {
      "ripples.global": "384, 288",
      "ripples.local": "",
      "water.fill": "zeros",
      "water.count": "384 x 288 x 2",
    },
  },
  "Mosaic in local memory": { source: mosaic, settings: { "mosaic.global": "512, 384" } },
  "Double precision": { source: doubles, settings: { "series.global": "16" } },
  "A bug for the sanitizer": { source: bug, settings: { "smooth.global": "16", sanitize: "on" } },
};
