const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A clean stop takes far less; this ends one that hangs. */
const STOP_DEADLINE_MS = 5000;

/**
 * Resolves on Ctrl-C or a request to terminate, so that the command can close what it opened. Call it before
 * starting anything. Repeats are ignored, because npm passes on a Ctrl-C that the terminal has already sent.
 */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) {
      process.on(signal, () => {
        setTimeout(() => process.exit(1), STOP_DEADLINE_MS).unref();
        resolve();
      });
    }
  });
}
