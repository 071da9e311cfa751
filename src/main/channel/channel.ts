import type { Mesh } from "three/webgpu";
import { DEFAULT_ENTITY_LIMIT } from "../../shared/channel/limits.ts";
import { KIND_COUNT } from "../../shared/channel/record.ts";
import type { ChannelApi, ChannelNotice } from "../../shared/channel-contract.ts";
import { checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import type { Appearance } from "../poses/appearance.ts";
import { EXTRAPOLATED, interpolated, type MotionRule } from "../poses/motion.ts";
import { Pose } from "../poses/pose.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import type { Runtime } from "../runtime.ts";
import { startWorker, type WorkerHandle } from "../workers/start-worker.ts";

export interface ChannelOptions {
  /** Starts your worker, whose file calls `serveChannel`. */
  worker(): Worker;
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

type Methods = Record<string, (...parameters: never[]) => unknown>;

/** Draws the entities that a worker of your own writes. Resolves once its set-up has run. */
export async function openChannel<Api extends { [Name in keyof Api]: Methods[string] } = Methods>(
  runtime: Runtime,
  options: ChannelOptions,
): Promise<Channel<Api>> {
  let channel: Channel<Api> | undefined;
  try {
    channel = new Channel(runtime, ruleFor(options.motion));
    await channel.open(options);
    return channel;
  } catch (error) {
    channel?.dispose();
    if (error instanceof SkeinError) runtime.report(error);
    throw error;
  }
}

function ruleFor(motion: ChannelOptions["motion"] = EXTRAPOLATED): MotionRule {
  if ("stepSeconds" in motion) return interpolated(checkRange("stepSeconds", motion.stepSeconds, 0.001, 60));
  return { ...EXTRAPOLATED, horizonSeconds: checkRange("horizonSeconds", motion.horizonSeconds, 0, 3600) };
}

/** The page's handle on a worker of your own, and on its entities. */
export class Channel<Api extends { [Name in keyof Api]: Methods[string] } = Methods> {
  /** @internal */
  readonly layer: PoseLayer;
  private worker!: WorkerHandle<ChannelApi, ChannelNotice>;
  private cleanups: (() => void)[] | undefined;

  /** @internal */
  constructor(
    private readonly runtime: Runtime,
    rule: MotionRule,
  ) {
    const release = runtime.adopt(this);
    this.layer = runtime.addLayer(rule, this);
    this.cleanups = [release, () => runtime.removeLayer(this.layer)];
  }

  /** How many entities are live. */
  get count(): number {
    return this.layer.reader.table.count;
  }

  /** How often the page fell behind, and caught up from the table. */
  get overflows(): number {
    return this.layer.reader.overflows;
  }

  /** Sets how a class (0 to 255) is drawn. Returns the mesh, for `visible`, `layers` and `renderOrder`. */
  draw(entityClass: number, appearance: Appearance): Mesh {
    return this.layer.draw(checkInteger("The entity class", entityClass, 0, KIND_COUNT - 1), appearance);
  }

  /** Reads one entity from shared memory, at once. Null if it is not live. */
  pose(id: number, out: Pose = new Pose()): Pose | null {
    return this.layer.readPose(id, out) ? out : null;
  }

  /** Calls one of the methods that the worker's set-up returned. */
  call<Name extends keyof Api & string>(
    method: Name,
    ...parameters: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    return this.worker.call("invoke", [method, parameters]) as Promise<Awaited<ReturnType<Api[Name]>>>;
  }

  /** Ends the worker, and removes the entities. */
  dispose(): void {
    const { cleanups = [] } = this;
    this.cleanups = undefined;
    for (const cleanup of cleanups) cleanup();
  }

  /** @internal */
  async open({
    worker: create,
    name = "channel",
    maxEntities = DEFAULT_ENTITY_LIMIT,
  }: ChannelOptions): Promise<void> {
    const worker = await startWorker<ChannelApi, ChannelNotice>({
      name,
      create,
      onNotice: (buffer) => this.layer.attach(buffer),
      onCrash: (error) => {
        this.dispose();
        this.runtime.report(error);
      },
    });
    this.worker = worker;
    // If the runtime was disposed meanwhile, the call below rejects and says so.
    if (this.cleanups === undefined) worker.dispose();
    else this.cleanups.push(() => worker.dispose(), this.runtime.meter.watch(worker));
    await worker.call("open", [maxEntities]);
  }
}
