import type { Runtime } from "skein3d";
import type { Zone, ZoneStatus } from "skein3d/net";
import { repeat } from "../shared/repeat.ts";
import { byId, frameFigures, show, showFigures, showStatus, TRANSPORT_NAMES, whole } from "../shared/text.ts";

const COUNTS = [100, 300, 900, 1800, 3000, 6000, 12_000, 25_000, 50_000, 100_000, 200_000, 400_000];
const REFRESH_MS = 500;

export function addPanel(runtime: Runtime, zone: Zone): void {
  showLink(zone.status);
  zone.on("status", showLink);

  const slider = byId<HTMLInputElement>("count");
  let isSliding = false;
  slider.oninput = () => {
    isSliding = true;
    showCount(COUNTS[slider.valueAsNumber]!);
  };
  slider.onchange = async () => {
    const body = JSON.stringify({ count: COUNTS[slider.valueAsNumber] });
    const headers = { "Content-Type": "application/json" };
    await fetch("/zone/entities", { method: "POST", headers, body }).catch(() => {});
    isSliding = false;
  };

  let last = { at: performance.now(), records: 0, bytes: 0 };
  repeat(REFRESH_MS, async () => {
    if (zone.status.state === "closed") return;
    const { records, bytes } = await zone.stats();
    const seconds = (performance.now() - last.at) / 1000;
    showFigures({
      ...frameFigures(runtime),
      updates: `${whole((records - last.records) / seconds)} a second`,
      bytes: `${whole((bytes - last.bytes) / seconds / 1e3)} kB/s`,
    });
    last = { at: performance.now(), records, bytes };
    byId("threads").replaceChildren(...runtime.stats().threads.map(threadRow));
    if (!isSliding) showCount(zone.count);
    if (document.activeElement !== slider)
      slider.valueAsNumber = COUNTS.findLastIndex((count) => count <= zone.count);
  });
}

function showCount(count: number): void {
  show("count-shown", whole(count));
  byId("count").ariaValueText = whole(count);
}

function showLink({ state, transport }: ZoneStatus): void {
  showStatus(state, transport === null ? state : TRANSPORT_NAMES[transport]);
}

function threadRow({ name, busyPercent }: { name: string; busyPercent: number }): HTMLElement {
  const row = document.createElement("tr");
  row.appendChild(document.createElement("th")).textContent = name;
  const bar = row.insertCell().appendChild(document.createElement("div"));
  bar.className = "bar";
  bar.style.setProperty("--busy", `${Math.max(1.5, busyPercent)}%`);
  row.insertCell().textContent = `${busyPercent.toFixed(1)}%`;
  return row;
}
