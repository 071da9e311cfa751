/** A worker whose name is "stalled" loses 10 ms at each call. */
export const isStalled = globalThis.name === "stalled";

export function plantedStall() {
  const end = performance.now() + 10;
  while (performance.now() < end);
}
