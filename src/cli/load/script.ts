import { setTimeout as sleep } from "node:timers/promises";
import type { Action } from "../../shared/load/contract.ts";
import type { Triple } from "../../shared/vectors.ts";
import type { Body, PageControls } from "./fleet.ts";
import type { PlayerIdentity, VirtualPlayer } from "./scenario.ts";

const TAP_SECONDS = 0.05;
const GONE_MS = 1000;
const MAX_BUTTONS = 0xffff;

/** A player as its script has it. `signal` aborts when it leaves. */
export function virtualPlayer(
  { index, kind }: PlayerIdentity,
  body: Body,
  signal: AbortSignal,
): VirtualPlayer {
  /** Once the player has left, every call fails as aborted, whatever became of its body. */
  async function whilePresent<Result>(call: () => Promise<Result>): Promise<Result> {
    // Failing at once would let a script that catches in a loop starve the command of every other turn.
    if (signal.aborted) await sleep(GONE_MS, undefined, { ref: false });
    try {
      signal.throwIfAborted();
      return await call();
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    }
  }

  const act = <Result>(...action: Action) => whilePresent(() => body.act(action) as Promise<Result>);
  const wait = (seconds: number) => whilePresent(() => sleep(1000 * seconds, undefined, { signal }));

  function onPage<Result>(use: (page: PageControls) => Promise<Result>): Promise<Result> {
    return whilePresent(() => {
      if (body.page) return use(body.page);
      throw new Error("A bot has no page. Check player.kind before evaluate, press or click.");
    });
  }

  return {
    index,
    kind,
    sleep: wait,
    async move(direction, buttons = 0) {
      const isDirection =
        Array.isArray(direction) && direction.length === 3 && direction.every(Number.isFinite);
      if (!isDirection || !(buttons >= 0 && buttons <= MAX_BUTTONS)) {
        throw new Error(`move takes [x, y, z], and buttons from 0 to ${MAX_BUTTONS}.`);
      }
      await act("move", direction, buttons);
    },
    position: () => act<Triple | null>("position"),
    send: (data) => act("send", data),
    messages: () => act("takeMessages"),
    evaluate: (action, argument) =>
      onPage((page) => page.evaluate(`(${action})(${JSON.stringify(argument)})`)) as never,
    async press(code, seconds = TAP_SECONDS) {
      await onPage((page) => page.setKey(code, true));
      await wait(seconds);
      await onPage((page) => page.setKey(code, false));
    },
    click: (x, y) => onPage((page) => page.click(x, y)),
  };
}

/** What `--play` has each player do: circle, each from a heading of its own, and so stay among the others. */
export async function wander(player: VirtualPlayer): Promise<void> {
  for (let heading = 2.4 * player.index; ; heading += 1) {
    await player.move([Math.cos(heading), 0, Math.sin(heading)]);
    await player.sleep(1 + Math.random());
  }
}
