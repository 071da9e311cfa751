import type { Mesh } from "three/webgpu";
import { DEFAULT_ENTITY_LIMIT } from "../../shared/channel/limits.ts";
import { KIND_COUNT } from "../../shared/channel/record.ts";
import type { ChannelApi, ChannelNotice } from "../../shared/channel-contract.ts";
import { checkInteger, checkRange } from "../../shared/errors.ts";
import { EntityFeed, openFeed } from "../entity-feed.ts";
import type { Appearance } from "../poses/appearance.ts";
import { EXTRAPOLATED, interpolated, type MotionRule } from "../poses/motion.ts";
import type { Runtime } from "../runtime.ts";
import type { Methods } from "../workers/start-worker.ts";

/** For `openChannel`. */
export interface ChannelOptions {
  /** Starts your worker, whose file calls `serveChannel`. */
  worker: () => Worker;
  /** Names the thread in errors and figures. Default `channel`. */
  name?: string;
  /**
   * By default entities move on by their velocity and acceleration, for `horizonSeconds` (0.5) at most.
   * With `stepSeconds` they are interpolated between the steps of a simulation instead.
   */
  motion?: { horizonSeconds: number } | { stepSeconds: number };
  /** Default 1,000,000; at most 2,000,000. */
  maxEntities?: number;
}

type AnyMethods = Record<string, (...parameters: never[]) => unknown>;

/** Draws the entities that a worker of your own writes. Resolves once its set-up has run. */
export function openChannel<Api extends Methods<Api> = AnyMethods>(
  runtime: Runtime,
  options: ChannelOptions,
): Promise<Channel<Api>> {
  return openFeed(
    runtime,
    () => new Channel<Api>(runtime, ruleFor(options.motion)),
    (channel) => channel.open(options),
  );
}

function ruleFor(motion: ChannelOptions["motion"] = EXTRAPOLATED): MotionRule {
  if ("stepSeconds" in motion) return interpolated(checkRange("stepSeconds", motion.stepSeconds, 0.001, 60));
  return { ...EXTRAPOLATED, horizonSeconds: checkRange("horizonSeconds", motion.horizonSeconds, 0, 3600) };
}

/** The page's handle on a worker of your own, and on its entities. */
export class Channel<Api extends Methods<Api> = AnyMethods> extends EntityFeed<
  object,
  ChannelApi,
  ChannelNotice
> {
  /** How often the page fell behind, and caught up from the table. */
  get overflows(): number {
    return this.layer.reader.overflows;
  }

  /** Sets how a class (0 to 255) is drawn. Returns the mesh, for `visible`, `layers` and `renderOrder`. */
  draw(entityClass: number, appearance: Appearance): Mesh {
    return this.layer.draw(checkInteger("The entity class", entityClass, 0, KIND_COUNT - 1), appearance);
  }

  /** Calls one of the methods that the worker's set-up returned. */
  call<Name extends keyof Api & string>(
    method: Name,
    ...parameters: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    return this.worker.call("invoke", [method, parameters]) as Promise<Awaited<ReturnType<Api[Name]>>>;
  }

  /** @internal */
  async open({
    worker: create,
    name = "channel",
    maxEntities = DEFAULT_ENTITY_LIMIT,
  }: ChannelOptions): Promise<void> {
    await this.startWorker({
      name,
      create,
      loss: "Its entities are lost.",
      onNotice: (buffer) => this.layer.attach(buffer),
    });
    await this.worker.call("open", [maxEntities]);
  }
}
