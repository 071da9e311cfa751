import { messageOf, SkeinError } from "../../shared/errors.ts";
import type { Seat } from "../../shared/load/contract.ts";
import { printProgress } from "../output.ts";
import { BotFleet } from "./bots/bot-fleet.ts";
import { Crowd, type CrowdParts } from "./crowd.ts";
import { Generator } from "./generator.ts";
import type { LoadRequest, Plan } from "./plan.ts";
import { Progress } from "./progress.ts";
import { checkSeat } from "./read-scenario.ts";
import { Recorder } from "./recorder.ts";
import { buildReport } from "./report/build.ts";
import type { LoadReport } from "./report/format.ts";
import { Run } from "./run.ts";
import { search } from "./search.ts";
import { TabFleet } from "./tabs/tab-fleet.ts";
import { ServerWatch } from "./target/server-watch.ts";
import { openTarget, serverAddress, type Target } from "./target/target.ts";
import { crowdOf, withoutSecrets } from "./wording.ts";

/** Points on a chart against the number of players. */
const LEVELS = 25;
/** About the most that a search makes. */
const TRIALS = 10;

/** `deliver` gets the report before anything is closed, since closing many tabs can outlast a Ctrl-C's patience. */
export async function runLoad(
  request: LoadRequest,
  plan: Plan,
  signal: AbortSignal,
  deliver: (report: LoadReport) => Promise<void>,
): Promise<void> {
  const { mode, peak, seconds, game } = plan;
  const levelWidth = mode === "search" ? 1 : Math.ceil((peak.tabs + peak.bots) / LEVELS);
  const recorder = new Recorder(
    mode === "search" ? TRIALS * seconds : seconds,
    mode === "hold" ? 1 : levelWidth,
  );
  if (request.scenario !== undefined) countStrayErrors(recorder);
  const generator = new Generator(recorder);
  const fleets: CrowdParts["fleets"] = {};
  const target = await openTarget(request, plan);
  const crowd = new Crowd({
    fleets,
    recorder,
    script: plan.scenario.script,
    seatOf: seating(request, plan, target),
  });
  try {
    const watchers = { recorder, generator };
    if (peak.bots > 0) fleets.bot = await BotFleet.open({ game, transport: request.transport, ...watchers });
    if (peak.tabs > 0) fleets.tab = await TabFleet.open({ ...request, game, target, ...watchers });
    const servers = await ServerWatch.open(target.metricsUrls, recorder);
    if (request.metrics !== undefined && servers.isEmpty) {
      const problem = `${request.metrics} does not answer with the metrics of a zone or a relay.`;
      throw new SkeinError(
        "connect-failed",
        problem,
        "Give the address of its /metrics, or leave --metrics out.",
      );
    }
    const progress = new Progress();
    const sources = [...Object.values(fleets), servers];
    const run = new Run({ plan, crowd, servers, progress, sources, signal, ...watchers });

    printProgress(
      `${mode === "hold" ? "" : "Up to "}${crowdOf(peak)} against ${target.name}. Ctrl-C ends it early.`,
    );
    generator.start();
    const startedAt = new Date();
    const found = mode === "search" ? await search(run) : undefined;
    if (mode === "hold") await run.hold(plan.counts);
    else if (mode === "stages") await run.followStages();
    progress.clear();
    const outcome = found?.outcome ?? run.conclude();
    await deliver(
      buildReport({ run, target, drawing: request.draw, startedAt, outcome, capacity: found?.capacity }),
    );
  } finally {
    for (const player of crowd.everyone) player.abandon();
    await Promise.all(Object.values(fleets).map((fleet) => fleet.close()));
    await target.close();
  }
}

/** A scenario's own timer, or a call that it did not await, must not end the run and lose its report. */
function countStrayErrors(recorder: Recorder): void {
  process.on("uncaughtException", (error) => {
    // That is how a call ends when its player leaves.
    if (error?.name === "AbortError") return;
    const errors = [withoutSecrets(`The scenario did not catch: ${messageOf(error)}`)];
    recorder.take(undefined, { samples: {}, counts: { errors: 1 }, errors });
  });
}

function seating(request: LoadRequest, { scenario }: Plan, target: Target): CrowdParts["seatOf"] {
  // Rooms of their own, so that a run joins neither real players nor what the last run left.
  const rooms = `load-${Date.now().toString(36)}`;
  return async (player, place): Promise<Seat> => {
    const given = await Promise.resolve()
      .then(() => scenario.player?.(player))
      .then(checkSeat)
      .catch((error) => Promise.reject(new Error(`The scenario's player() failed: ${messageOf(error)}`)));
    const pageUrl = player.kind === "tab" ? target.pageUrl : undefined;
    return {
      url: pageUrl === undefined ? serverAddress(given.url ?? target.serverUrl) : (given.url ?? pageUrl),
      certHash: given.certHash ?? request.certHash,
      token: given.token ?? request.server.token,
      room: given.room ?? `${rooms}-${Math.floor(place / request.roomSize)}`,
      viewRadius: given.viewRadius,
      transport: request.transport,
    };
  };
}
