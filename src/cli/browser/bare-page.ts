import type { Browser, ViewportSize } from "playwright-core";
import { type Session, TextSession } from "../load/tabs/devtools.ts";

/** A page that Playwright leaves alone. From its own pages, it is sent a copy of every WebSocket message. */
export interface BarePage {
  session: Session;
  /** Both the argument and the result go as JSON. */
  evaluate<Result, Argument>(
    run: (argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Awaited<Result>>;
  close(): Promise<void>;
}

/** Resolves once the page has loaded. */
export async function openBarePage(browser: Browser, url: string, size: ViewportSize): Promise<BarePage> {
  const line = await browser.newBrowserCDPSession();
  const { browserContextId } = await line.send("Target.createBrowserContext");
  const { targetId } = await line.send("Target.createTarget", {
    url: "about:blank",
    browserContextId,
    ...size,
  });
  const { sessionId } = await line.send("Target.attachToTarget", { targetId, flatten: false });

  const end = () => carried.end("The page has gone.");
  const carried = new TextSession((message) => {
    line.send("Target.sendMessageToTarget", { sessionId, message }).catch(end);
  });
  const { session } = carried;
  line.on("Target.receivedMessageFromTarget", ({ message }) => carried.receive(message));
  line.on("Target.detachedFromTarget", end);
  session.on("Inspector.targetCrashed", () => carried.end("The page crashed."));
  browser.on("disconnected", end);

  async function evaluate<Result, Argument>(run: (argument: Argument) => Result, argument?: Argument) {
    const expression = `(${run})(${JSON.stringify(argument)})`;
    const answer = await session.send("Runtime.evaluate", {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    if (answer.exceptionDetails) throw new Error(answer.result.description ?? answer.exceptionDetails.text);
    return answer.result.value;
  }

  await session.send("Emulation.setDeviceMetricsOverride", { ...size, deviceScaleFactor: 1, mobile: false });
  await session.send("Emulation.setFocusEmulationEnabled", { enabled: true });
  await session.send("Page.enable");
  const loaded = new Promise((resolve) => session.on("Page.loadEventFired", resolve));
  const { errorText } = await session.send("Page.navigate", { url });
  if (errorText) throw new Error(`The page could not be opened (${errorText}).`);
  await loaded;
  return {
    session,
    evaluate,
    async close() {
      browser.off("disconnected", end);
      await line.send("Target.disposeBrowserContext", { browserContextId });
      await line.detach();
    },
  };
}
