/** Timers are rounded up to this. Waking the event loop for each bot's tick would cost more than the tick. */
const SLOT_MS = 10;

const slots = new Map<number, Set<() => void>>();

/** `NetHost.after`, with one real timer for all that fall due together. */
export function after(milliseconds: number, action: () => void): () => void {
  const now = performance.now();
  const slot = Math.floor((now + milliseconds) / SLOT_MS) + 1;
  let actions = slots.get(slot);
  if (actions === undefined) {
    actions = new Set();
    slots.set(slot, actions);
    setTimeout(run, Math.ceil(slot * SLOT_MS - now), slot);
  }
  actions.add(action);
  return () => actions.delete(action);
}

function run(slot: number): void {
  const actions = slots.get(slot)!;
  slots.delete(slot);
  for (const action of actions) action();
}
