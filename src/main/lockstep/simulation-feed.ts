import type { Object3D } from "three/webgpu";
import { checkInteger, SkeinError } from "../../shared/errors.ts";
import type { Bodies, PhysicsLines } from "../../shared/physics/contract.ts";
import type { Body } from "../../shared/physics/descriptions.ts";
import {
  type LocalSimulation,
  type QueryName,
  type SimulationApi,
  SimulationBoard,
  type SimulationNotice,
  type StartableSimulation,
} from "../../shared/simulation/contract.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { BodyFeed } from "../physics/body-feed.ts";
import type { WorkerHandle } from "../workers/start-worker.ts";
import { inPageLine } from "./in-page-line.ts";

/** Where a module runs. Give one of the two. */
export interface ModulePlace {
  /** Starts your worker, whose file calls `serveSimulation`. */
  worker?: () => Worker;
  /** `localSimulation(module)`, from `skein3d/physics/local`, steps it on this thread. */
  inPage?: LocalSimulation;
  /** Runs each step twice from a snapshot, and reports a module that is not deterministic. It is slow. */
  selfCheck?: boolean;
}

export interface FeedEvents<Status> {
  status: Readonly<Status>;
  /** From the module's `emit`. */
  message: unknown;
}

export type Line = Pick<WorkerHandle<SimulationApi>, "call" | "tell">;
type Queries = Pick<Bodies<"remote">, QueryName>;

/** What a live simulation and a replay share: the picture, queries, and the module's state and messages. */
export abstract class SimulationFeed<Status, Events extends FeedEvents<Status>, State>
  extends BodyFeed<Events, SimulationApi, SimulationNotice>
  implements Queries
{
  /** @internal */
  protected readonly board = new Int32Array(new SharedArrayBuffer(4 * SimulationBoard.length));
  /** @internal */
  protected line!: Line;
  private currentStatus!: Status;
  private lines: PhysicsLines | null = null;

  get status(): Readonly<Status> {
    return this.currentStatus;
  }

  /** The newest step that has been sent to the screen. */
  get steps(): number {
    return Atomics.load(this.board, SimulationBoard.step);
  }

  /** A copy of the module's state. For what changes often, have the module `emit` it. */
  state(): Promise<State> {
    return this.line.call("state", []) as Promise<State>;
  }

  /** The body moves the object, until the function that this returns is called. */
  bind(body: Body, object: Object3D): () => void {
    return this.followers.add(checkInteger("bind's body", body, 1, 2 ** 31), object);
  }

  readonly raycast: Queries["raycast"] = (...given) => this.query("raycast", given);
  readonly raycastMany: Queries["raycastMany"] = (...given) => this.query("raycastMany", given);
  readonly cast: Queries["cast"] = (...given) => this.query("cast", given);
  readonly overlap: Queries["overlap"] = (...given) => this.query("overlap", given);

  /** A game that has a relay cannot be paused by one peer, and rejects. */
  pause(): Promise<void> {
    return this.line.call("setPaused", [true]);
  }

  resume(): Promise<void> {
    return this.line.call("setPaused", [false]);
  }

  /** Steps by hand, as fast as it can. */
  async step(count = 1): Promise<void> {
    await this.line.call("stepByHand", [checkInteger("step's count", count, 0, 2 ** 31)]);
  }

  /** @internal */
  protected async startModule({ worker, inPage }: ModulePlace, onRestart?: () => void): Promise<void> {
    const onNotice = (notice: SimulationNotice) => this.hear(notice);
    const loss = onRestart ? "Its game is lost, unless another peer has it." : "Its game is lost.";
    if (typeof worker === "function" && inPage === undefined) {
      await this.startWorker({ name: "physics", create: worker, loss, onNotice, onRestart });
      this.line = this.worker;
    } else if (inPage?.isLocalSimulation && worker === undefined) {
      const line = inPageLine(await (inPage as StartableSimulation).start(onNotice));
      this.whenDisposed(line.dispose);
      this.line = line;
    } else {
      throw new SkeinError(
        "bad-argument",
        "A simulation needs one place to run.",
        "Give either worker: () => new Worker(...), or inPage: localSimulation(module).",
      );
    }
  }

  /** @internal */
  protected setDebug(enabled: boolean): void {
    this.line.tell("setDebug", [Boolean(enabled)]);
  }

  /** @internal */
  protected debugLines(): PhysicsLines | null {
    return this.lines;
  }

  /** @internal */
  protected hear(notice: SimulationNotice): void {
    if (this.cleanups === undefined) return;
    if (notice.type === "buffer") this.layer.attach(notice.buffer);
    else if (notice.type === "error") this.runtime.report(unpackError(notice.error) as SkeinError);
    else if (notice.type === "news") void this.takeNews();
    else if (notice.type === "status") this.setStatus(notice.status as Status);
  }

  /** @internal */
  protected setStatus(status: Status): void {
    this.currentStatus = status;
    this.emit("status", status as Events["status"]);
  }

  private query<Result>(name: QueryName, parameters: unknown[]): Result {
    return this.line.call("query", [name, parameters.map(withPlainRotation)]) as Result;
  }

  private async takeNews(): Promise<void> {
    // It fails only when the simulation has ended, and that is reported by itself.
    const news = await this.line.call("takeNews", []).catch(() => undefined);
    if (news?.lines !== undefined) this.lines = news.lines;
    for (const text of news?.messages ?? []) this.emit("message", JSON.parse(text));
  }
}

/** three.js's `Quaternion` keeps its numbers behind getters and holds a function, so it cannot be cloned. */
function withPlainRotation(query: unknown): unknown {
  const rotation = (query as { rotation?: { toArray?(): number[] } } | undefined)?.rotation;
  return rotation?.toArray ? { ...(query as object), rotation: rotation.toArray() } : query;
}
