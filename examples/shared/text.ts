import type { Runtime } from "skein3d";

export const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };

export const byId = <Type extends HTMLElement = HTMLButtonElement>(id: string) =>
  document.getElementById(id) as Type;

export const whole = (number: number) => Math.round(number).toLocaleString("en");

/** Leaves equal text alone, so that a screen reader does not say it again. */
export function show(id: string, value: string | number): void {
  if (byId(id).textContent !== `${value}`) byId(id).textContent = `${value}`;
}

export function showStatus(state: string, text = state): void {
  byId("status").dataset.state = state;
  show("status", text);
}

export function frameFigures(runtime: Runtime): { drawing: string; main: string } {
  const { fps, mainThreadMs } = runtime.stats();
  return {
    drawing: `${whole(fps)} fps, ${runtime.backend === "webgpu" ? "WebGPU" : "WebGL 2"}`,
    main: `${mainThreadMs.mean.toFixed(1)} ms a frame`,
  };
}

/** Each goes to the element that has its name as id. */
export function showFigures(figures: Record<string, string | number>): void {
  for (const [id, value] of Object.entries(figures)) show(id, value);
}
