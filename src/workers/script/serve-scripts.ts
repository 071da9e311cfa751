import { SkeinError } from "../../shared/errors.ts";
import type { ScriptApi, ScriptNotice } from "../../shared/script-contract.ts";
import { serveWorker, type WorkerContext } from "../serve.ts";
import { Scheduler } from "./core/scheduler.ts";
import type { RunningService, Service } from "./core/service.ts";

/** Makes this worker Skein's script worker, with these services and no others in its bundle. */
export function serveScripts(...services: Service[]): void {
  serveWorker((context: WorkerContext<ScriptNotice>) => createScriptApi(context, services));
}

export function createScriptApi(
  context: Pick<WorkerContext<ScriptNotice>, "now" | "after" | "notify">,
  services: Service[],
): ScriptApi {
  const { now, after } = context;
  const scheduler = new Scheduler(context);
  let running: RunningService<unknown>[];

  function start(...saved: unknown[]): void {
    running = services.map((service, index) => {
      const notify = (news: unknown) => context.notify({ service: service.name, news });
      return service.start({ now, after, wake: (job) => scheduler.wake(job), notify }, saved[index]);
    });
    for (const { calls } of running) Object.assign(api, calls);
  }

  const api = {
    need(name: string): void {
      if (services.some((service) => service.name === name)) return;
      const fix = `Call serveScripts(${name}) in its file.`;
      throw new SkeinError("bad-argument", `This script worker does no ${name}.`, fix);
    },
    // The live worker starts afresh too, just as a rerun does.
    snapshot(): unknown[] {
      scheduler.stop();
      return running.map((service) => service.save());
    },
    resume: start,
  };
  start();
  return api;
}
