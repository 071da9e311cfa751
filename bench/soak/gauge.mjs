// Preloaded into a server, so that the benchmark can ask what it holds after a collection.

process.on("message", () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.send(heapUsed + external);
});
process.on("disconnect", () => process.kill(process.pid, "SIGINT"));
process.channel.unref();
