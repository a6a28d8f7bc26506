// Times of tasks that take turns.

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** This counts all of the process's threads, and other programs disturb it less than the wall clock. */
export function processorTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Gives each task's median time in milliseconds over `rounds` calls, after two that warm it up. */
export async function timeInTurn(tasks, rounds, clock = () => performance.now()) {
  const times = tasks.map(() => []);
  for (let round = -2; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const start = clock();
      await task();
      if (round >= 0) times[index].push(clock() - start);
    }
  }
  return times.map(median);
}
