/** Skein's own workers, by the names that their entry files declare. */
export const STOCK_WORKERS = new Map<string, () => Worker>([
  [
    "net",
    () => new Worker(new URL("../../workers/net/entry.ts", import.meta.url), { type: "module", name: "net" }),
  ],
  [
    "relay",
    () => new Worker(new URL("../../workers/net/relay.ts", import.meta.url), { type: "module", name: "net" }),
  ],
  [
    "stream",
    () =>
      new Worker(new URL("../../workers/net/stream.ts", import.meta.url), { type: "module", name: "net" }),
  ],
  [
    "nav",
    () => new Worker(new URL("../../workers/nav/entry.ts", import.meta.url), { type: "module", name: "nav" }),
  ],
  [
    "script",
    () =>
      new Worker(new URL("../../workers/script/entry.ts", import.meta.url), {
        type: "module",
        name: "script",
      }),
  ],
  [
    "guests",
    () =>
      new Worker(new URL("../../workers/script/guests.ts", import.meta.url), {
        type: "module",
        name: "guests",
      }),
  ],
  [
    "rapier-simd",
    () =>
      new Worker(new URL("../../workers/physics/simd/rapier-simd.ts", import.meta.url), {
        type: "module",
        name: "physics",
      }),
  ],
  [
    "rapier-deterministic",
    () =>
      new Worker(new URL("../../workers/physics/deterministic/rapier-deterministic.ts", import.meta.url), {
        type: "module",
        name: "physics",
      }),
  ],
]);
