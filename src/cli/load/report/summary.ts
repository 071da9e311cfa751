import { styleText } from "node:util";
import { figure, printable } from "../wording.ts";
import type { Capacity, LoadReport, Tallied } from "./format.ts";
import { describePlayers, metricRows, tabFigures } from "./tables.ts";

const MOST_MESSAGES = 5;

/** The report for a terminal. The answer comes last, where the eye is. */
export function summaryOf(report: LoadReport): string[] {
  const { thresholds, generator, worstTabs, earlier } = report;
  const sections = [
    [describePlayers(report), ...(report.capacity ? [whichTrial(report.capacity)] : [])],
    aligned(metricRows(report)),
    earlier ? [`Earlier, at ${printable(earlier.startedAt)}: ${printable(earlier.verdict)}`] : [],
    worstTabs.slice(0, 1).map((tab) => {
      const figures = Object.entries(tabFigures(tab)).map(([label, value]) => `${label} ${value}`);
      return `Worst tab: number ${tab.index} on ${tab.machine}; ${figures.join(", ")}`;
    }),
    listed("Errors", report.errors),
    listed("Failures", report.failures),
    thresholds.map(
      ({ expr, ok, value }) => `  ${mark(ok)} ${expr}  ${value === null ? "no samples" : figure(value)}`,
    ),
    generator.wasBottleneck
      ? [
          "The load generator was a bottleneck, so the target may do better than this:",
          ...generator.reasons.map((reason) => `  ${reason}`),
        ]
      : [],
    [[mark(report.ok), report.verdict, ...(report.capacity ? [] : report.problems)].join(" ")],
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines) => ["", ...lines]);
}

function whichTrial({ trials }: Capacity): string {
  return `The figures are those of the ${trials.some(({ ok }) => ok) ? "largest trial that passed" : "last trial"}.`;
}

function mark(ok: boolean): string {
  const text = ok ? "✓" : "✗";
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(ok ? "green" : "red", text) : text;
}

function aligned(rows: string[][]): string[] {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number) => cell[column === 0 ? "padEnd" : "padStart"](widths[column]!);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

function listed(heading: string, entries: Tallied[]): string[] {
  const lines = entries
    .slice(0, MOST_MESSAGES)
    .map(({ count, message }) => `  ${count} × ${printable(message)}`);
  if (entries.length > MOST_MESSAGES) lines.push(`  and ${entries.length - MOST_MESSAGES} more kinds`);
  return lines.length > 0 ? [`${heading}:`, ...lines] : [];
}
