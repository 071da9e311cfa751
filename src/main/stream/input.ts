import type { StreamStatus } from "../../shared/stream/contract.ts";
import type { StreamInput } from "../../shared/stream/input.ts";
import type { Runtime } from "../runtime.ts";
import type { ViewPlace } from "./views.ts";

/** What browsers that scroll by lines or pages mean by one, near enough. */
const WHEEL_PIXELS = [1, 16, 800];

/** Sends what happens on the canvas. Keys count only while it has the focus. Returns a function that stops. */
export function forwardInput(
  runtime: Runtime,
  stream: { on(name: "status", listener: (status: StreamStatus) => void): () => void },
  locate: (x: number, y: number, viewport?: number) => ViewPlace | undefined,
  send: (input: StreamInput) => void,
): () => void {
  const { canvas } = runtime;
  const stop = new AbortController();
  const listen = <Name extends keyof HTMLElementEventMap>(
    name: Name,
    hear: (event: HTMLElementEventMap[Name]) => void,
  ) => canvas.addEventListener(name, hear, { signal: stop.signal, passive: false });
  const keysDown = new Map<string, string>();
  let dragged: number | undefined;

  function pointing({ offsetX, offsetY, buttons }: MouseEvent) {
    const place = locate(offsetX / canvas.clientWidth, offsetY / canvas.clientHeight, dragged);
    return place && { ...place, buttons };
  }

  function point(type: "pointerdown" | "pointermove" | "pointerup", event: PointerEvent): void {
    const place = event.isPrimary ? pointing(event) : undefined;
    if (place === undefined) return;
    if (type !== "pointermove") dragged = type === "pointerdown" ? place.viewport : undefined;
    send({ type, ...place });
  }

  function release(code: string): void {
    const key = keysDown.get(code);
    if (keysDown.delete(code)) send({ type: "keyup", code, key: key! });
  }

  listen("pointerdown", (event) => {
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    point("pointerdown", event);
  });
  listen("pointermove", (event) => point("pointermove", event));
  listen("pointerup", (event) => point("pointerup", event));
  listen("pointercancel", (event) => point("pointerup", event));
  listen("wheel", (event) => {
    const place = pointing(event);
    if (place === undefined || event.ctrlKey) return;
    event.preventDefault();
    send({ type: "wheel", ...place, deltaY: event.deltaY * WHEEL_PIXELS[event.deltaMode]! });
  });
  listen("keydown", ({ code, key }) => {
    if (!keysDown.has(code)) send({ type: "keydown", code, key });
    keysDown.set(code, key);
  });
  listen("keyup", ({ code }) => release(code));
  // A key that is let go elsewhere would stay held.
  listen("blur", () => [...keysDown.keys()].forEach(release));
  if (!canvas.hasAttribute("tabindex")) canvas.tabIndex = 0;
  if (document.activeElement === document.body) canvas.focus({ preventScroll: true });

  const tellSize = () => send({ type: "resize", width: runtime.size.width, height: runtime.size.height });
  const stops = [
    runtime.on("resize", tellSize),
    stream.on("status", ({ state }) => state === "live" && tellSize()),
  ];
  return () => {
    stop.abort();
    for (const each of stops) each();
  };
}
