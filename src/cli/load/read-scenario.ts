import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { clauseOf, SkeinError } from "../../shared/errors.ts";
import { bundlePage } from "../bundler/bundle.ts";
import { readLimited } from "../read-input.ts";
import { Scratch } from "../scratch.ts";
import { MAX_BOTS, MAX_SECONDS, MAX_TABS } from "./limits.ts";
import type { PlayerSeat, Scenario } from "./scenario.ts";

const MAX_MODULE_BYTES = 16 * 2 ** 20;
const SHAPE = "Export { stages, thresholds, player, script } as its default; each is optional.";
/** Standard output is the report's. */
const CONSOLE = 'const scenarioConsole = new (require("node:console").Console)(process.stderr);';

const action = z.custom((value) => typeof value === "function", "expected a function").optional();
const SCENARIO = z.strictObject({
  stages: z
    .array(
      z.strictObject({
        seconds: z.int().min(0).max(MAX_SECONDS),
        tabs: z.int().min(0).max(MAX_TABS).optional(),
        bots: z.int().min(0).max(MAX_BOTS).optional(),
      }),
    )
    .optional(),
  thresholds: z.array(z.string()).optional(),
  player: action,
  script: action,
});
const SEAT = z
  .strictObject({
    url: z.url({ protocol: /^(http|ws)s?$/ }),
    token: z.string(),
    certHash: z.string(),
    room: z.string(),
    viewRadius: z.number().min(1),
  })
  .partial();

/** Bundled first, since Node 20 cannot import TypeScript. */
export async function readScenario(path: string): Promise<Scenario> {
  await readLimited(path, path, MAX_MODULE_BYTES, "Give the path of a scenario module.");
  const url = JSON.stringify(pathToFileURL(path).href);
  const { files } = await bundlePage({
    entry: { scenario: resolve(path) },
    platform: "node",
    sourcemap: false,
    // It runs from another folder, and must find its files and packages as if it did not.
    define: {
      console: "scenarioConsole",
      "import.meta.url": url,
      "import.meta.dirname": JSON.stringify(dirname(resolve(path))),
    },
    banner: {
      js: `const require = process.getBuiltinModule("node:module").createRequire(${url}); ${CONSOLE}`,
    },
  });
  const scratch = new Scratch();
  const exported = await import(pathToFileURL(scratch.write("scenario.mjs", files.get("scenario.js")!)).href)
    .catch((cause) => {
      const problem = `${path} could not be run: ${clauseOf(cause)}.`;
      throw new SkeinError("bad-file", problem, "Correct the scenario.", { cause });
    })
    .finally(() => scratch.remove());

  const { error } = SCENARIO.safeParse(exported.default);
  if (error) throw new SkeinError("bad-file", `${path}: ${firstIssue(error, "the default export")}.`, SHAPE);
  return exported.default;
}

export function checkSeat(given: unknown): PlayerSeat {
  const { data, error } = SEAT.safeParse(given ?? {});
  if (data) return data;
  const fix = "Return any of url, token, certHash, room and viewRadius.";
  throw new SkeinError("bad-file", `${firstIssue(error, "its result")}.`, fix);
}

export function firstIssue({ issues: [issue] }: z.ZodError, whole: string): string {
  return `${z.core.toDotPath(issue!.path) || whole}: ${issue!.message}`;
}
