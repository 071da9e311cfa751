import { SkeinError } from "../../shared/errors.ts";
import { serveWorker, type WorkerContext } from "../serve.ts";
import { Scheduler } from "./core/scheduler.ts";
import type { RunningService, Service } from "./core/service.ts";

/** Makes this worker a script worker: a scheduler, and one service that gives it jobs. */
export function serveScripts(service: Service): void {
  serveWorker((context: WorkerContext<unknown>) => {
    const { now, after, notify } = context;
    const scheduler = new Scheduler(context);
    let running: RunningService<unknown>;

    function start(saved?: unknown): void {
      running = service.start({ now, after, notify, wake: (job) => scheduler.wake(job) }, saved);
      Object.assign(api, running.calls);
    }

    const api = {
      need(name: string): void {
        if (name === service.name) return;
        const problem = `This worker's file calls ${service.name}().`;
        throw new SkeinError("bad-argument", problem, `Give one that calls ${name}().`);
      },
      // The live worker starts afresh too, just as a rerun does.
      snapshot(): [unknown] {
        scheduler.stop();
        return [running.save()];
      },
      resume: start,
    };
    start();
    return api;
  });
}
