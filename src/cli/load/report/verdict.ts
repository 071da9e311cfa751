import { count } from "../../../shared/wording.ts";
import type { Outcome, Run } from "../run.ts";
import { judge } from "../thresholds.ts";
import { crowdOf } from "../wording.ts";
import type { Capacity } from "./format.ts";

/** How many players the target holds, as far as this run can say. */
export function verdictOf(run: Run, outcome: Outcome, capacity: Capacity | undefined): string {
  const verdict = capacity ? ofSearch(capacity) : ofRun(run, outcome);
  return run.isInterrupted ? `${verdict} The run was interrupted.` : verdict;
}

function ofSearch(capacity: Capacity): string {
  const { players, limitedBy, trials } = capacity;
  const limit = trials.findLast(({ ok }) => !ok);
  const beyond = limit ? ` With ${crowdOf(limit)}: ${limit.problems.join(" ")}` : "";
  if (players === 0) return `No count that was tried passed.${beyond}`;
  if (limitedBy === "target") return `The target holds ${crowdOf(capacity)}.${beyond}`;
  const why = {
    ceiling: ", the most that the search was to try",
    generator: "; beyond that the load generator gave out",
    interruption: "",
  };
  return `The target holds at least ${crowdOf(capacity)}${why[limitedBy]}.${beyond}`;
}

function ofRun(run: Run, { problems, generator, tally }: Outcome): string {
  const { plan, recorder } = run.parts;
  if (problems.length === 0) {
    // Counted and not planned, since a short stage or an interruption may have kept some from joining.
    const [most = { tabs: 0, bots: 0 }] = recorder.timeline.toSorted(
      (a, b) => b.tabs + b.bots - a.tabs - a.bots,
    );
    if (recorder.judged.seconds === 0) return `The target had let in ${crowdOf(most)}.`;
    if (plan.mode === "stages") return `The target held up to ${crowdOf(most)}.`;
    return `The target held ${crowdOf(run.parts.crowd.playing)} for ${count(tally.seconds, "second")}.`;
  }
  const blame = generator.wasBottleneck ? ", but the load generator may be to blame" : "";
  const held = plan.mode === "stages" ? heldLevel(run) : undefined;
  const upTo = held === undefined ? "" : ` The thresholds held up to about ${count(held, "player")}.`;
  return `The run with ${crowdOf(plan.peak)} failed${blame}.${upTo}`;
}

/** The number of players just below the first at which a threshold was missed. */
function heldLevel({ parts: { plan, recorder } }: Run): number | undefined {
  const levels = recorder.byPlayers;
  const missedAt = levels.findIndex(({ tally }) =>
    plan.thresholds
      .map((threshold) => judge(threshold, tally))
      .some(({ ok, value }) => !ok && value !== null),
  );
  return levels[missedAt - 1]?.players;
}
