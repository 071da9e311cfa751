// The keyboard, by `KeyboardEvent.code`. A control that has the focus keeps the keys that work it.

const held = new Set<string>();

function isForScene({ code, target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isOn = (controls: string) => (target as Element).matches?.(controls);
  if (ctrlKey || metaKey || altKey) return false;
  if (code === "Space" || code === "Enter") return !isOn("a, button, select, summary");
  return !(/^(Arrow|Page)/.test(code) && isOn("input, select"));
}

addEventListener("keydown", (event) => {
  if (isForScene(event)) held.add(event.code);
  if (event.code === "Escape") (document.activeElement as HTMLElement).blur();
});
addEventListener("keyup", ({ code }) => held.delete(code));
addEventListener("blur", () => held.clear());
// A button that was clicked would keep the focus, and so Space.
addEventListener("mousedown", (event) => {
  if ((event.target as Element).closest("button, summary")) event.preventDefault();
});

/** Calls an action once for each press of its key. */
export function onKeys(actions: Record<string, () => unknown>): void {
  addEventListener("keydown", (event) => !event.repeat && isForScene(event) && actions[event.code]?.());
}

/** -1, 0 or 1, by which of the two are held. */
export function axis(minus: string, plus: string): number {
  return Number(held.has(plus)) - Number(held.has(minus));
}

/** 1 while the plus key is held, and -1 for the minus key. */
export function zoomAxis(): number {
  return axis("Minus", "Equal") || axis("NumpadSubtract", "NumpadAdd");
}
