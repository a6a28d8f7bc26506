// Wall-clock times of tasks that take turns.

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Gives each task's median time in milliseconds over `rounds` calls, after two that warm it up. */
export async function timeInTurn(tasks, rounds) {
  const times = tasks.map(() => []);
  for (let round = -2; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now();
      await task();
      if (round >= 0) times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}
