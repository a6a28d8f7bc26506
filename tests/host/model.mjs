// A seeded sequence of calls, valid and invalid, on two queues, beside a model in which each takes effect at once.
// Wait lists put the commands that share a buffer in that same order.

const SOURCE = `kernel void mix(global uchar *to, global const uchar *from, uint by) {
  size_t i = get_global_id(0);
  to[i] = to[i] * 3 + from[i] + by;
}`;
const SIZES = [-1, Number.NaN, 1e9, "many", 2n ** 60n, Symbol.iterator, {}];
const ANYTHING = [
  ...SIZES,
  undefined,
  null,
  0,
  1,
  4,
  0x1000,
  0x1102,
  "",
  [],
  [0],
  [[]],
  () => {},
  new Uint8Array(3),
];

function generator(seed) {
  let state = seed * 0x9e3779b9 + 1;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return {
    below,
    pick: (list) => list[below(list.length)],
    bytes: (length) => Uint8Array.from({ length }, () => below(256)),
  };
}

/** Gives counts of what it did, and throws at the first difference. */
export async function runModel(webcl, devices, seed, steps) {
  const { below, pick, bytes } = generator(seed);
  const context = webcl.createContext(devices);
  const queues = [
    context.createCommandQueue(devices[0]),
    context.createCommandQueue(devices.at(-1), seed % 4),
  ];
  const isInOrder = (queue) =>
    !(queue.getInfo(webcl.QUEUE_PROPERTIES) & webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const program = context.createProgram(SOURCE);
  program.build();
  const kernel = program.createKernel("mix");
  const other = webcl.createContext(devices);
  const [foreign, released] = [other, context].map((owner) => owner.createBuffer(webcl.MEM_READ_WRITE, 4096));
  released.release();
  const WRONG = {
    memory: [null, {}, 5, foreign, released, kernel],
    size: SIZES,
    array: [null, [], "text", new Uint8Array(0)],
    list: [null, [1, 1], [1e9, 1, 1], [-1, 0, 0], 7],
    waits: [[null], [other.createUserEvent()], 5, [kernel]],
  };

  const counts = { commands: 0, refused: 0, compared: 0 };
  let [memories, reads, gates] = [[], [], []];
  const create = () => {
    const model = below(2) ? bytes(129 + below(300)) : new Uint8Array(129 + below(300));
    const buffer = context.createBuffer(
      webcl.MEM_READ_WRITE,
      model.length,
      model.some(Boolean) ? model : null,
    );
    const [root, size] = [{ last: null }, 1 + below(model.length - 128)];
    const part = buffer.createSubBuffer(webcl.MEM_READ_WRITE, 128, size);
    memories.push({ buffer, model, root }, { buffer: part, model: model.subarray(128, 128 + size), root });
  };
  const span = ({ model }, length = 1 + below(model.length)) => [below(model.length - length + 1), length];
  const apart = (one) => pick(memories.filter(({ root }) => root !== one.root));

  function attempt(call) {
    try {
      call();
    } catch (error) {
      if (!(error instanceof TypeError || error.constructor.name === "WebCLException")) throw error;
      if (error.name === "WEBCL_IMPLEMENTATION_FAILURE") throw error;
      return ++counts.refused;
    }
  }

  /** `args` are pairs of a value and a kind of `WRONG`. With one of them made wrong, nothing may happen. */
  function command(name, used, args, effect) {
    const queue = pick(queues);
    const earlier = used.map(({ root }) => root.last).filter(Boolean);
    const waits = earlier
      .filter((last) => last.queue !== queue || !isInOrder(queue))
      .map(({ event }) => event);
    if (below(12) === 0) waits.push(gates[gates.push(context.createUserEvent()) - 1]);
    const all = [...args, [waits, "waits"]];
    const values = all.map(([value]) => value);
    if (below(4) === 0) {
      const at = pick([...all.keys()].filter((index) => all[index][1]));
      values[at] = pick(WRONG[all[at][1]]);
      if (!attempt(() => queue[name](...values))) throw new Error(`${name} took a wrong argument ${at}`);
      return;
    }
    const event = queue[name](...values);
    for (const { root } of used) root.last = { queue, event };
    counts.commands++;
    effect(event);
  }

  const transfer = (name, memory, offset, data, effect) =>
    command(
      name,
      [memory],
      [[memory.buffer, "memory"], [false], [offset, "size"], [data.length, "size"], [data, "array"]],
      effect,
    );
  function read(memory, [offset, length] = span(memory)) {
    const data = new Uint8Array(length);
    transfer("enqueueReadBuffer", memory, offset, data, (event) =>
      reads.push({ event, data, wanted: memory.model.slice(offset, offset + length) }),
    );
  }
  async function compare() {
    for (const gate of gates.splice(0).reverse()) gate.setStatus(webcl.COMPLETE);
    for (const { event, data, wanted } of reads.splice(0)) {
      await pick([() => event, () => webcl.waitForEvents([event])])();
      if (data.join() !== wanted.join()) throw new Error(`seed ${seed}: read ${data}, not ${wanted}`);
      counts.compared++;
    }
  }

  const actions = [
    read,
    read,
    (memory) => {
      const [offset, length] = span(memory);
      const data = bytes(length);
      transfer("enqueueWriteBuffer", memory, offset, data, () => memory.model.set(data, offset));
    },
    (to) => {
      const from = apart(to);
      const length = 1 + below(Math.min(from.model.length, to.model.length));
      const [[source], [target]] = [span(from, length), span(to, length)];
      const args = [
        [from.buffer, "memory"],
        [to.buffer, "memory"],
        [source, "size"],
        [target, "size"],
        [length, "size"],
      ];
      command("enqueueCopyBuffer", [from, to], args, () =>
        to.model.set(from.model.subarray(source, source + length), target),
      );
    },
    (memory) => {
      const pitch = 1 + below(Math.min(memory.model.length, 20));
      const [[x, width], [y, rows]] = [pitch, Math.floor(memory.model.length / pitch)].map((length) =>
        span({ model: { length } }),
      );
      const data = bytes(width * rows);
      const places = [
        [x, y, 0],
        [0, 0, 0],
        [width, rows, 1],
      ].map((list) => [list, "list"]);
      const args = [[memory.buffer, "memory"], [false], ...places, [pitch], [0], [0], [0], [data, "array"]];
      command("enqueueWriteBufferRect", [memory], args, () => {
        for (let row = 0; row < rows; row++)
          memory.model.set(data.subarray(row * width, (row + 1) * width), (y + row) * pitch + x);
      });
    },
    (to) => {
      // The launch is often larger than the buffers, outside which reads are zero and writes are lost.
      const [from, by, items] = [apart(to), below(256), 64 * (1 + below(6))];
      for (const [index, value] of [to.buffer, from.buffer, by].entries()) kernel.setArg(index, value);
      if (!attempt(() => kernel.setArg(below(2), pick(WRONG.memory.slice(1)))))
        throw new Error("setArg took a wrong buffer");
      command("enqueueNDRangeKernel", [from, to], [[kernel], [1], [null], [[items], "list"], [[64]]], () => {
        for (let i = 0; i < Math.min(items, to.model.length); i++)
          to.model[i] = to.model[i] * 3 + (from.model[i] ?? 0) + by;
      });
    },
    (memory) => {
      const [object, ...names] = pick([
        [
          context,
          "getInfo",
          "createImage",
          "createSampler",
          "createCommandQueue",
          "createProgram",
          "getSupportedImageFormats",
        ],
        [memory.buffer, "getInfo", "createSubBuffer"],
        [kernel, "getInfo", "getArgInfo", "getWorkGroupInfo"],
        [program, "getInfo", "getBuildInfo", "createKernel"],
        [webcl, "createContext", "waitForEvents", "enableExtension"],
        [
          queues[0],
          "getInfo",
          "enqueueCopyImage",
          "enqueueReadImage",
          "enqueueWaitForEvents",
          "enqueueMarker",
        ],
        [memory.root.last?.event ?? kernel, "getInfo"],
      ]);
      attempt(() => object[pick(names)](...Array.from({ length: below(5) }, () => pick(ANYTHING))));
    },
    (memory) => {
      if (below(4)) return pick(queues)[pick(["flush", "enqueueBarrier", "enqueueMarker"])]() && undefined;
      for (const { buffer, root } of memories) if (root === memory.root) buffer.release();
      memories = memories.filter(({ root }) => root !== memory.root);
      create();
    },
    () => (below(3) ? gates.splice(below(gates.length), 1)[0]?.setStatus(webcl.COMPLETE) : compare()),
  ];

  for (let count = 0; count < 3; count++) create();
  for (let step = 0; step < steps; step++) {
    const waiting = pick(actions)(pick(memories));
    if (waiting) await waiting;
  }
  for (const memory of memories) read(memory, [0, memory.model.length]);
  await compare();
  for (const queue of queues) await queue.finish();
  for (const owner of [context, other]) owner.releaseAll();
  return counts;
}
