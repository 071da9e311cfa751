// The page in which `skein profile` reruns a capture.

import { decodeCapture } from "../../../shared/capture/capture-file.ts";
import type { RerunInPage, RerunOutcome } from "../../../shared/trace/agent-contract.ts";
import { resultOf } from "../../../shared/worker-contract.ts";
import { watchThreads } from "../../workers/threads.ts";
import { rerunCapture } from "../rerun.ts";

declare function skeinBeforeRerun(): Promise<void>;
declare function skeinPulse(): Promise<void>;

const OWN_WORKER = "/own-worker.js";

// A worker's CPU profile would end with it. The browser is closed once that has been read.
Worker.prototype.terminate = () => {};

// The command gives up on a page that is too busy to say this.
setInterval(() => skeinPulse(), 1000);

const rerun: RerunInPage = ({ realTime, hasOwnWorker }) =>
  resultOf(async (): Promise<RerunOutcome> => {
    const bytes = new Uint8Array(await (await fetch("/capture")).arrayBuffer());
    let from = 0;
    async function begin(): Promise<void> {
      await skeinBeforeRerun();
      from = performance.now();
    }
    if (decodeCapture(bytes).header.thread === "main") await begin();
    else watchThreads({ onStart: begin });
    const worker = hasOwnWorker ? () => new Worker(OWN_WORKER, { type: "module" }) : undefined;
    const result = await rerunCapture(bytes, { realTime, worker });
    return { result, from, to: performance.now() };
  });
Object.assign(globalThis, { skeinRerun: rerun });
