// `skein profile --capture` runs this after the agent. It is apart, because it brings three.js along.

import type { Capturer } from "../../../shared/trace/agent-contract.ts";
import { resultOf } from "../../../shared/worker-contract.ts";
import type { Runtime } from "../../runtime.ts";
import { runningThreads } from "../../workers/threads.ts";
import { captureThread, type ThreadCapture } from "../capture.ts";

declare const skeinRuntimes: Runtime[];

let capture: ThreadCapture;
let file: Uint8Array;

/** Main's checksum is a shader, which only the page's own copy of three.js can build for its renderer. */
async function captureMain(module: string | undefined): Promise<ThreadCapture> {
  const [runtime] = skeinRuntimes;
  if (module !== undefined)
    return (await import(/* @vite-ignore */ module)).captureThread("main", { runtime });
  const withoutRenderer = runtime && Object.create(runtime, { renderer: { value: undefined } });
  return captureThread("main", { runtime: withoutRenderer });
}

const capturer: Capturer = {
  expect(thread) {
    capture = captureThread(thread);
  },
  start: (thread, module) =>
    resultOf(async () => {
      capture = thread === "main" ? await captureMain(module) : captureThread(thread);
      // It would wait for one to start. Stopped, it says which there are.
      if (thread !== "main" && ![...runningThreads].some(({ name }) => name === thread)) await capture.stop();
      await capture.started;
    }),
  stop: () =>
    resultOf(async () => {
      file = await capture.stop();
      return file.length;
    }),
  read: (start, end) =>
    btoa(Array.from(file.subarray(start, end), (byte) => String.fromCharCode(byte)).join("")),
};
Object.assign(globalThis, { skeinCapturer: capturer });
