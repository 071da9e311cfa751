import { SkeinError } from "../../shared/errors.ts";
import type { SimulationApi } from "../../shared/simulation/contract.ts";
import type { Line } from "./simulation-feed.ts";

/** Calls a simulation on this thread as a worker would be called: never from inside a step, and with copies. */
export function inPageLine(api: SimulationApi): Line & { dispose(): void } {
  const ending = new SkeinError("disposed", "The simulation was disposed.", "Open a new one.");
  let isDisposed = false;

  async function call(method: keyof SimulationApi, parameters: unknown[]): Promise<never> {
    await undefined;
    if (isDisposed) throw ending;
    const result = (api[method] as (...given: unknown[]) => unknown)(...parameters);
    return (method === "state" ? structuredClone(result) : await result) as never;
  }

  return {
    call,
    tell: (method, parameters) =>
      void call(method, parameters).catch((error) => error === ending || reportError(error)),
    dispose() {
      isDisposed = true;
      // A listener may dispose it in the middle of a step.
      queueMicrotask(() => api.close());
    },
  };
}
