import { resolve } from "node:path";
import { packageFile } from "../../server/package-files.ts";
import { SkeinError } from "../../shared/errors.ts";
import type { RapierBuild } from "../../shared/physics/engine.ts";
import { modulesIn } from "../replay/find-module.ts";

/** The lockstep game that players run. */
export interface Game {
  path: string;
  build: RapierBuild;
}

export async function checkGame({ path }: Game): Promise<void> {
  if ((await modulesIn(path)).length > 0) return;
  throw new SkeinError(
    "bad-file",
    `${path} exports no simulation module.`,
    "Export what defineSimulation returns.",
  );
}

/** The start of a generated script, which then has the game as `module`, and Skein's physics worker as `physics`. */
export function gamePreamble({ path, build }: Game): string {
  const physics = packageFile(`dist/physics-worker${build === "simd" ? "" : `-${build}`}.js`);
  return `
    import * as physics from ${JSON.stringify(physics)};
    import * as exported from ${JSON.stringify(resolve(path))};
    const module = Object.values(exported).find((value) => typeof value?.step === "function");
  `;
}
