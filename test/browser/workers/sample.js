import { SkeinError } from "../../../src/shared/errors.ts";
import { serveWorker } from "../../../src/workers/serve.ts";

/** A WebAssembly module whose one export, `f`, traps. */
const TRAPPING = Uint8Array.of(
  ...[0, 97, 115, 109, 1, 0, 0, 0],
  ...[1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0, 10, 5, 1, 3, 0, 0, 11],
);

if (self.name === "throws at start") throw new Error("no settings");
if (self.name !== "never serves") {
  serveWorker(({ now, notify }) => ({
    add: (a, b) => a + b,
    now,
    notify,
    hang: () => new Promise(() => {}),
    refuse() {
      throw new SkeinError("bad-argument", "No.", "Ask nicely.", {
        cause: Object.assign(new Error("deep"), { code: "E42" }),
      });
    },
    throwLater() {
      setTimeout(() => {
        throw new RangeError("out of cheese");
      });
    },
    trap: () => new WebAssembly.Instance(new WebAssembly.Module(TRAPPING)).exports.f(),
  }));
}
