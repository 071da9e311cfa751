/** Stops every tab of `browser`, workers and all, during `meanwhile`. The protocol's own freeze skips visible pages. */
export async function whileFrozen(browser, meanwhile) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const signalTabs = (signal) => {
    for (const { type, id } of processInfo) {
      try {
        if (type === "renderer") process.kill(id, signal);
      } catch {
        // The process of a tab that was closing has gone.
      }
    }
  };
  signalTabs("SIGSTOP");
  try {
    await meanwhile();
  } finally {
    signalTabs("SIGCONT");
  }
}
