import { expect, onTestFinished, test, vi } from "vitest";
import { SkeinError } from "../../src/main/index.ts";
import { startWorker } from "../../src/main/workers/start-worker.ts";

async function start(name = "sample", settings = {}) {
  // Vite reads a worker's options as text, so the URL is made apart from them.
  const url = new URL("./workers/sample.js", import.meta.url);
  const worker = await startWorker({
    name,
    create: () => new Worker(url, { type: "module", name }),
    ...settings,
  });
  onTestFinished(() => worker.dispose());
  return worker;
}

test("a worker answers calls, sends notices and shares the page's clock", async () => {
  const onNotice = vi.fn();
  const worker = await start("sample", { onNotice });
  expect(await worker.call("add", [2, 3])).toBe(5);
  await worker.call("notify", ["hello"]);
  expect(onNotice.mock.calls).toEqual([["hello"]]);

  const before = performance.now();
  const between = await worker.call("now", []);
  // Each clock is rounded a little, on purpose.
  expect(between).toBeGreaterThan(before - 1);
  expect(between).toBeLessThan(performance.now() + 1);
});

test("an error keeps its class, code and cause, and the worker lives on", async () => {
  const worker = await start();
  const error = await worker.call("refuse", []).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SkeinError);
  expect(error).toMatchObject({
    code: "bad-argument",
    fix: "Ask nicely.",
    cause: { message: "deep", code: "E42" },
  });
  expect(await worker.call("add", [1, 1])).toBe(2);
});

test.each([
  ["throwLater", "out of cheese"],
  ["trap", "unreachable"],
])("%s rejects what is pending and what follows, naming the thread", async (method, cause) => {
  const onCrash = vi.fn();
  const worker = await start("sample", { onCrash });
  const crash = {
    code: "worker-crashed",
    message: expect.stringContaining(`The sample worker crashed: ${cause}`),
  };
  const pending = worker.call("hang", []);
  worker.tell(method, []);
  await expect(pending).rejects.toMatchObject(crash);
  await expect(worker.call("add", [1, 1])).rejects.toMatchObject(crash);
  expect(onCrash).toHaveBeenCalledOnce();
});

test("if its replacement cannot start, calls that waited for it reject and its owner is told", async () => {
  const url = new URL("./workers/sample.js", import.meta.url);
  const names = ["sample", "throws at start"];
  const { promise: waited, resolve } = Promise.withResolvers();
  const onCrash = vi.fn();
  const worker = await start("sample", {
    create() {
      const name = names.shift();
      return new Worker(url, { type: "module", name });
    },
    onRestart: () => resolve(worker.call("add", [1, 1])),
    onCrash,
  });
  worker.tell("throwLater", []);
  await expect(waited).rejects.toThrow(/no settings\. It keeps crashing/);
  expect(onCrash).toHaveBeenCalledOnce();
});

test("dispose rejects what is pending", async () => {
  const worker = await start();
  const pending = worker.call("hang", []);
  worker.dispose();
  await expect(pending).rejects.toMatchObject({ code: "disposed" });
});

test("a worker that throws as it loads says why", async () => {
  await expect(start("throws at start", { onRestart() {} })).rejects.toThrow(
    /throws at start worker crashed:.*no settings\. Mend what its file does/,
  );
});

test("a worker that never serves times out", async () => {
  await expect(start("never serves", { timeoutMs: 300 })).rejects.toMatchObject({ code: "worker-timeout" });
});
