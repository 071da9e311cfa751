import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { packageFile } from "../../../server/package-files.ts";
import { TRENDS, type Trend } from "../../../shared/load/metrics.ts";
import { count } from "../../../shared/wording.ts";
import { crowdOf, figure } from "../wording.ts";
import { type Chart, chartsAgainstPlayers, chartsOverTime } from "./charts.ts";
import { change, headline } from "./compare.ts";
import type { LoadReport, Tallied } from "./format.ts";
import { html, Markup, scriptData } from "./markup.ts";
import { describePlayers, metricRows, tabFigures } from "./tables.ts";

const HEADLINES: Trend[] = [
  "pose_age_ms",
  "frame_ms",
  "round_trip_ms",
  "input_delay_ms",
  "join_ms",
  "server_tick_ms",
];

/** One file that needs no other, and may fetch nothing. */
export async function htmlReport(report: LoadReport): Promise<string> {
  const [script, style] = await Promise.all([
    joinFiles("uplot/dist/uPlot.iife.min.js", "public/load-report.js"),
    joinFiles("uplot/dist/uPlot.min.css", "public/load-report.css"),
  ]);
  const scriptHash = createHash("sha256").update(script.source).digest("base64");
  const [againstPlayers, overTime] = [chartsAgainstPlayers(report), chartsOverTime(report)];
  const unmeasured = report.timeline.filter(({ measured }) => !measured).map(({ seconds }) => seconds);
  const { earlier } = report;

  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
<title>Load test of ${report.target.name}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
${header(report)}
${section("Thresholds", "", thresholds(report))}
${section("Search", "Each trial, in order. The figures above are those of the largest that passed.", trials(report))}
${section("Failures", "", messages(report.failures))}
${section("Errors", "", messages(report.errors))}
${section("Against the number of players", report.byPlayers.length === 1 ? "This run held one count. Stages or a search give a curve." : "", figures(againstPlayers))}
${section("Over time", unmeasured.length > 0 ? "Shaded seconds, in which players joined and settled, are not judged." : "", figures(overTime))}
${section(
  "Metrics",
  earlier ? `Compared, by p99 or by total, with the run of ${earlier.startedAt}: ${earlier.verdict}` : "",
  table(metricRows(report), "figures"),
)}
${section("Worst tabs", "", worstTabs(report))}
<script type="application/json" id="charts">${scriptData({ charts: [...againstPlayers, ...overTime], unmeasured })}</script>
<script>${script}</script>
</body>
</html>
`.source;
}

function header(report: LoadReport): Markup {
  const { ok, verdict, problems, generator, metrics, earlier, capacity } = report;
  const cards = HEADLINES.filter((name) => name in metrics).map((name) => {
    const value = headline(metrics[name])!;
    const changed = change(value, headline(earlier?.metrics[name]));
    return html`<div><dt>${TRENDS[name]}</dt><dd>${figure(value)} <small>ms at p99</small></dd>${changed && html`<dd class="note">${changed} on the earlier run</dd>`}</div>`;
  });
  const when = `${report.startedAt.slice(0, 16).replace("T", " ")} UTC`;
  return html`<header class="${ok ? "passed" : "failed"}">
<p class="note">Skein load test · ${when} · ${count(report.seconds, "second")} measured</p>
<h1>${verdict}</h1>
${!capacity && problems.map((problem) => html`<p class="problem">${problem}</p>`)}
<p>${describePlayers(report)}.</p>
</header>
${
  generator.wasBottleneck &&
  html`<aside><b>The load generator was a bottleneck, so the target may do better than this.</b> ${generator.reasons.join(" ")}</aside>`
}
<dl>${cards}</dl>`;
}

function thresholds(report: LoadReport): Markup | false {
  const rows = report.thresholds.map(({ expr, ok, value }) => [
    mark(ok),
    html`<code>${expr}</code>`,
    value === null ? "no samples" : figure(value),
  ]);
  return table([["", "threshold", "measured"], ...rows]);
}

function trials({ capacity }: LoadReport): Markup | false {
  const rows = (capacity?.trials ?? []).map((trial) => [
    mark(trial.ok),
    crowdOf(trial),
    [...trial.problems, ...trial.generator.reasons].join(" "),
  ]);
  return table([["", "players", "findings"], ...rows]);
}

function worstTabs({ worstTabs: tabs }: LoadReport): Markup | false {
  const rows = tabs.map((tab) => [
    tab.index,
    tab.machine,
    tab.title,
    ...Object.values(tabFigures(tab)),
    tab.failure ?? "",
  ]);
  return (
    tabs.length > 0 &&
    table([["tab", "machine", "title", ...Object.keys(tabFigures(tabs[0]!)), "failure"], ...rows])
  );
}

function messages(entries: Tallied[]): Markup | false {
  return table([["times", "message"], ...entries.map(({ count, message }) => [count, message])]);
}

function figures(charts: Chart[]): Markup | false {
  const each = charts.map(
    ({ title, metric }) => html`<figure><figcaption>${title} <code>${metric}</code></figcaption></figure>`,
  );
  return charts.length > 0 && html`<div class="charts">${each}</div>`;
}

function mark(ok: boolean): Markup {
  return ok ? html`<b class="passed">✓</b>` : html`<b class="failed">✗</b>`;
}

/** False if it has only its heading. */
function table([heading, ...rows]: (Markup | string | number)[][], style = ""): Markup | false {
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`);
  return (
    rows.length > 0 &&
    html`<div class="sheet"><table class="${style}"><tr>${heading!.map((cell) => html`<th>${cell}</th>`)}</tr>${body}</table></div>`
  );
}

function section(title: string, note: string, content: Markup | false): Markup | false {
  return (
    content &&
    html`<section><h2>${title}</h2>${note && html`<p class="note">${note}</p>`}${content}</section>`
  );
}

async function joinFiles(library: string, own: string): Promise<Markup> {
  const paths = [createRequire(import.meta.url).resolve(library), packageFile(own)];
  const texts = await Promise.all(paths.map((path) => readFile(path, "utf8")));
  // As the browser will read it, or the script's hash would not match.
  return new Markup(texts.join("\n").replaceAll("\r\n", "\n"));
}
