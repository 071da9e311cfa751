import { z } from "zod";
import { messageOf, SkeinError } from "../../../shared/errors.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { decodeText } from "../../../shared/text.ts";
import { readLimited } from "../../read-input.ts";
import { firstIssue } from "../read-scenario.ts";
import { printable } from "../wording.ts";
import { type EarlierRun, REPORT_FORMAT, REPORT_VERSION } from "./format.ts";

const MAX_REPORT_BYTES = 64 * 2 ** 20;
const FIX = "Give a file that skein load wrote with --output, or printed with --json.";

const number = z.number();
const TREND = z.object({
  count: number,
  min: number,
  mean: number,
  p50: number,
  p90: number,
  p95: number,
  p99: number,
  max: number,
});
const OUTLINE = z.union([z.object({ p50: number, p99: number }), z.object({ count: number })]);
const EARLIER_RUN = z.object({
  version: number,
  startedAt: z.string(),
  verdict: z.string(),
  metrics: z.record(z.string(), z.union([TREND, z.object({ count: number, rate: number })])),
  byPlayers: z.array(z.object({ players: number, metrics: z.record(z.string(), OUTLINE) })),
});

export async function readEarlier(path: string): Promise<EarlierRun> {
  return decodeEarlier(decodeText(await readLimited(path, path, MAX_REPORT_BYTES, FIX)), path);
}

export function decodeEarlier(text: string, path: string): EarlierRun {
  const report = parse(text, path);
  if (report?.format !== REPORT_FORMAT)
    throw new SkeinError("bad-file", `${path} is not a whole JSON report of a load test.`, FIX);
  if (typeof report.version === "number" && report.version !== REPORT_VERSION) {
    const problem = `${path} is a report of version ${report.version}, and this Skein reads version ${REPORT_VERSION}.`;
    throw new SkeinError("unknown-version", problem, "Update Skein.");
  }
  const { data, error } = EARLIER_RUN.safeParse(report);
  if (error) throw new SkeinError("bad-file", `${path}: ${firstIssue(error, "the report")}.`, FIX);
  const { version: _, ...earlier } = data;
  return earlier;
}

function parse(text: string, path: string): { format?: unknown; version?: unknown } | null {
  try {
    return parseJson(text);
  } catch (cause) {
    const problem = `${path} is not a whole JSON report of a load test (${printable(messageOf(cause))}).`;
    throw new SkeinError("bad-file", problem, FIX, { cause });
  }
}
