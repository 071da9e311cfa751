import { DENO_ENV, DENO_RUN, findDeno } from "../../../server/gateway/find-deno.ts";
import { packageFile } from "../../../server/package-files.ts";
import { SkeinError } from "../../../shared/errors.ts";
import type { Seat } from "../../../shared/load/contract.ts";
import { bundlePage } from "../../bundler/bundle.ts";
import { printWarning } from "../../output.ts";
import { Scratch } from "../../scratch.ts";
import { type Game, gamePreamble } from "../game.ts";
import type { Program } from "./bot-process.ts";

/** Bundles the bots with their game, if they have one, and finds what can run them. */
export async function botProgram(game: Game | undefined, transport: Seat["transport"]): Promise<Program> {
  const scratch = new Scratch();
  const entry = scratch.write(
    "entry.js",
    `import { createInterface } from "node:readline";
    import { serveBots } from ${JSON.stringify(packageFile("dist/load-bots.js"))};
    ${game ? `${gamePreamble(game)} const game = { module, engine: await physics.loadRapier() };` : "let game;"}
    await serveBots(createInterface({ input: process.stdin }), game);`,
  );
  const { files } = await bundlePage({ entry, external: ["node:*"], sourcemap: false });
  const script = scratch.write("bots.mjs", files.get("entry.js")!);
  try {
    return { command: findDeno(), args: [...DENO_RUN, script], env: DENO_ENV };
  } catch (error) {
    if (!(error instanceof SkeinError) || transport === "webtransport") throw error;
    if (transport === "auto") printWarning(`${error.problem} The bots use WebSocket.`);
    return { command: process.execPath, args: ["--experimental-websocket", "--no-warnings", script] };
  }
}
