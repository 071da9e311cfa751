// For each pose channel: how old a pose is when it is drawn, stage by stage, and how full the ring gets.

import { type Channel, meanAge } from "../../../shared/trace/journeys.ts";
import { element } from "../../dom.ts";
import { ALARM, DIM, headings, inMs, ONE_LINE } from "./looks.ts";

const STAGE_COLORS = ["#f2c572", "#8794b0", "#6cb6ff", "#7ee0a8"];
const ALARMING_FILL = 0.75;

export function ageRows(channels: Channel[], gpuMs: number | undefined): HTMLElement[] {
  const rows = channels
    .filter(({ journeys }) => journeys.length > 0)
    .map((channel) => ({ channel, stages: stagesOf(channel, gpuMs) }));
  if (rows.length === 0) return [];
  const oldest = Math.max(...rows.map(({ stages }) => sumOf(stages)));
  return [
    ...headings("Poses of", "From the socket or the step to the screen", "Age, and ring fill"),
    ...rows.flatMap(({ channel, stages }) => [
      element("b", ONE_LINE, channel.name),
      stageBar(stages, oldest),
      element("div", ONE_LINE, element("b", "", inMs(sumOf(stages))), fillMeter(channel)),
    ]),
  ];
}

type Stage = [name: string, milliseconds: number];

const sumOf = (stages: Stage[]) => stages.reduce((sum, [, milliseconds]) => sum + milliseconds, 0);

function stagesOf(channel: Channel, gpuMs: number | undefined): Stage[] {
  const { produce, wait, draw } = meanAge(channel);
  const isFromSocket = channel.journeys.some(({ commit }) => commit.task.name === "packet");
  const stages: Stage[] = [
    [isFromSocket ? "decode" : "step", produce],
    ["in ring", wait],
    ["draw", draw],
  ];
  return gpuMs === undefined ? stages : [...stages, ["GPU", gpuMs]];
}

function stageBar(stages: Stage[], fullMs: number): HTMLElement {
  const parts = stages.map(([, milliseconds], at) =>
    element("div", `min-width:1px;width:${(100 * milliseconds) / fullMs}%;background:${STAGE_COLORS[at]}`),
  );
  const labels = stages.map(([name, milliseconds], at) =>
    element("span", `color:${STAGE_COLORS[at]}`, `${name} ${inMs(milliseconds).replace(" ms", "")}  `),
  );
  return element(
    "div",
    "",
    element("div", "display:flex;gap:1px;height:7px", ...parts),
    element("div", `${ONE_LINE};white-space:pre;font-size:10px`, ...labels),
  );
}

function fillMeter({ fills }: Channel): HTMLElement {
  const peak = fills.reduce((most, { fill }) => Math.max(most, fill), 0);
  const color = peak > ALARMING_FILL ? ALARM : "#7ee0a8";
  const level = element("div", `height:100%;min-width:1px;width:${100 * peak}%;background:${color}`);
  return element(
    "div",
    `${DIM};display:flex;align-items:center;gap:6px;font-size:10px`,
    element("div", "width:56px;height:5px;background:#ffffff1f", level),
    peak >= 1 ? "overflowed" : `${(100 * peak).toFixed(1)}% full`,
  );
}
