import { repeat } from "../../shared/channel/repeat.ts";
import type { PoseRow } from "../../shared/channel/row.ts";
import { PoseWriter } from "../../shared/channel/writer.ts";
import type { ChannelApi, ChannelNotice } from "../../shared/channel-contract.ts";
import { SkeinError } from "../../shared/errors.ts";
import { serveWorker } from "../serve.ts";

/** Sets one entity's fields. It is reused: the writer's next call points it at another entity. */
export type EntityEditor = Pick<
  PoseRow,
  "setPosition" | "setMotion" | "setRotation" | "setScale" | "setColor" | "setData"
>;

/** Writes a channel's entities. The page sees nothing until `commit`. */
export interface ChannelWriter
  extends Pick<PoseWriter, "setTime" | "setMotions" | "spawn" | "find" | "remove" | "commit"> {
  readonly count: number;
  edit(slot: number): EntityEditor;
  /** Like `edit`, but the entity jumps to its new pose instead of blending. */
  teleport(slot: number): EntityEditor;
}

/** What a channel's set-up is given. */
export interface ChannelContext {
  writer: ChannelWriter;
  /** Milliseconds on the page's `performance.now()` clock. */
  now(): number;
  /**
   * Calls `step` at a fixed rate, with the writer's time set before and a commit after. Time that a stall
   * has cost is dropped, not raced through. Returns a function that stops it.
   */
  every(seconds: number, step: () => void): () => void;
}

/** Call once, from your worker's file. The page can call the methods that `setUp` returns. */
export function serveChannel(setUp: (context: ChannelContext) => unknown): void {
  serveWorker<ChannelApi, ChannelNotice>((context) => {
    let writer: PoseWriter;
    let methods: Record<string, unknown> = {};
    return {
      async open(maxEntities) {
        writer = new PoseWriter({ maxEntities, announce: context.notify });
        writer.setTime(context.now());
        const every = (seconds: number, step: () => void) => repeat(context, writer, seconds, step);
        methods = Object(await setUp({ writer, now: context.now, every }));
        writer.commit();
      },
      invoke(name, parameters) {
        const method = methods[name];
        if (typeof method === "function") return method.apply(methods, parameters);
        const names = Object.keys(methods).join(", ") || "none";
        throw new SkeinError("bad-argument", `The worker has no method "${name}".`, `It has: ${names}.`);
      },
    };
  });
}
