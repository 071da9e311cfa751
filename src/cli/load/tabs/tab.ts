import type { Action, TabReading } from "../../../shared/load/contract.ts";
import { type Body, type BodyListener, type PageControls, unhurried } from "../fleet.ts";
import type { Session } from "./devtools.ts";

export interface WindowSize {
  width: number;
  height: number;
}

interface TabParts {
  machine: string;
  session: Session;
  size: WindowSize;
  listener: BodyListener;
  close(): void;
}

/** One page, and the probe in it. */
export class Tab implements Body, PageControls {
  readonly page = this;
  readonly machine: string;
  /** Of its machine, once it has answered. */
  cores: number | undefined;

  constructor(private readonly parts: TabParts) {
    this.machine = parts.machine;
  }

  readonly poll = unhurried(async () => {
    const reading = (await this.evaluate("__skeinProbe.read()")) as TabReading;
    this.cores = reading.cores;
    this.parts.listener.hear(reading);
  });

  act(action: Action): Promise<unknown> {
    return this.evaluate(`__skeinProbe.act(${JSON.stringify(action)})`);
  }

  async evaluate(expression: string): Promise<unknown> {
    const { result, exceptionDetails: thrown } = await this.parts.session.send("Runtime.evaluate", {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    if (thrown === undefined) return result.value;
    throw new Error(
      String(thrown.exception?.description ?? thrown.exception?.value ?? thrown.text).split("\n")[0],
    );
  }

  async setKey(code: string, isDown: boolean): Promise<void> {
    const key = code === "Space" ? " " : (/^(?:Key|Digit)(.)$/.exec(code)?.[1]?.toLowerCase() ?? code);
    await this.parts.session.send("Input.dispatchKeyEvent", {
      type: isDown ? "keyDown" : "keyUp",
      code,
      key,
    });
  }

  async click(across: number, down: number): Promise<void> {
    const { session, size } = this.parts;
    const place = { x: across * size.width, y: down * size.height, button: "left", clickCount: 1 } as const;
    await session.send("Input.dispatchMouseEvent", { type: "mousePressed", ...place });
    await session.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...place });
  }

  stop(): void {
    this.parts.close();
  }
}
