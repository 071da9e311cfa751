import type { ModulePlace } from "skein3d/lockstep";
import { byId, show, showStatus, TRANSPORT_NAMES } from "../shared/text.ts";
import { type Hand, seatOf } from "./rules/hands.ts";
import type { Table } from "./table.ts";

const REFRESH_MS = 300;

export function addPanel(table: Table, place: ModulePlace): void {
  show("place", place.inPage ? "In the page" : "In a worker");
  byId<HTMLAnchorElement>("another-tab").href = location.href;
  showChecks(table);
  table.on("status", () => showChecks(table));

  setInterval(async () => {
    showChecks(table);
    if (table.status.state !== "playing") return;
    const { hands, things } = await table.state();
    show("things", things.length);
    byId("players").replaceChildren(
      ...[...hands].map(([player, hand]) => playerRow(hand, player === table.status.player)),
    );
  }, REFRESH_MS);
}

function showChecks(table: Table): void {
  const { state, checksAgreed, checksFailed, players } = table.status;
  const { transport, inputDelayMs } = table.stats();
  const isPlaying = state === "playing";
  showStatus(state, isPlaying && transport !== null ? TRANSPORT_NAMES[transport] : state.replace("-", " "));
  show("agreed", checksAgreed);
  show("failed", checksFailed);
  byId("failed").classList.toggle("bad", checksFailed > 0);
  show("delay", inputDelayMs > 0 ? `${inputDelayMs} ms` : "–");
  byId("alone").hidden = players.length !== 1;
}

function playerRow(hand: Hand, isYou: boolean): HTMLElement {
  const { name, color } = seatOf(hand);
  const row = document.createElement("li");
  row.style.setProperty("--player", `#${color.toString(16).padStart(6, "0")}`);
  row.append(isYou ? `${name} (you)` : name);
  const throws = row.appendChild(document.createElement("span"));
  throws.textContent = `${hand.throws} ${hand.throws === 1 ? "throw" : "throws"}`;
  return row;
}
