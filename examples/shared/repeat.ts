/** Waits for each call to end. After a stall, `setInterval`'s answers come together, and rates from them are wild. */
export function repeat(pauseMs: number, step: () => Promise<void>): void {
  setTimeout(() => step().then(() => repeat(pauseMs, step)), pauseMs);
}
