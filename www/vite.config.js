export default {
  base: "./",
  worker: { format: "es" },
  build: {
    target: "es2022",
    chunkSizeWarningLimit: 700,
    rolldownOptions: { input: ["index.html", "selftest/index.html"] },
  },
};
