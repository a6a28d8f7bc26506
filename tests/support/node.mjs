// This Node process, in the shape of `openPage`'s result.

export function openNode() {
  return {
    call: async (module, name, ...args) => (await import(`../host/${module}`))[name](...args),
    close() {},
  };
}
