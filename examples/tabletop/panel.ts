import type { ModulePlace } from "skein3d/lockstep";
import { byId, show, type Table } from "./page.ts";
import { type Hand, seatOf } from "./rules/hands.ts";

const REFRESH_MS = 300;
const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };

export function addPanel(table: Table, place: ModulePlace): void {
  show("place", place.inPage ? "In the page" : "In a worker");
  byId<HTMLAnchorElement>("another-tab").href = location.href;
  showStatus(table);
  table.on("status", () => showStatus(table));

  setInterval(async () => {
    showStatus(table);
    if (table.status.state !== "playing") return;
    const { hands, things } = await table.state();
    show("things", things.length);
    byId("players").replaceChildren(
      ...[...hands].map(([player, hand]) => playerRow(hand, player === table.status.player)),
    );
  }, REFRESH_MS);
}

function showStatus(table: Table): void {
  const { state, checksAgreed, checksFailed, players } = table.status;
  const { transport, inputDelayMs } = table.stats();
  const isPlaying = state === "playing";
  byId("status").dataset.state = state;
  show("status", isPlaying && transport !== null ? TRANSPORT_NAMES[transport] : state.replace("-", " "));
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
