import type { ChannelBuffer } from "../../channel/header.ts";
import { PoseTable } from "../../channel/table.ts";
import { SkeinError } from "../../errors.ts";
import { unpackError } from "../../worker-contract.ts";
import { CheckedWorld, type WorldSettings } from "../checked-world.ts";
import { CollisionLog } from "../collision-log.ts";
import { type Call, type Command, SECOND_AT } from "../command.ts";
import type {
  BodyPose,
  ContactForce,
  PhysicsLines,
  PhysicsWorld,
  PoseSource,
  Received,
} from "../contract.ts";
import type { Body } from "../descriptions.ts";
import { STATE_FLOATS } from "../engine.ts";
import { unpackForces } from "../forces.ts";
import { indexOf } from "../handles.ts";
import { readPublishedPose } from "../published-pose.ts";
import { getPose, getRotation, getVector, newPose, newVector, putPose } from "../states.ts";
import { BatchWriter } from "./batch.ts";
import { Board, type News, type Outcome, type Request, type Response } from "./messages.ts";
import { Placed } from "./placed.ts";

export const MAX_WAITING_CALLS = 1_000_000;
const MAX_KEPT_FAILURES = 16;

interface Question {
  /** Whether an earlier call's failure rejects it too. */
  raises: boolean;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** A world on another thread. One batch is on its way at a time, and calls meanwhile gather in the next. */
export class RemoteWorld extends CheckedWorld<"remote"> implements PhysicsWorld<"remote">, PoseSource {
  private readonly board = new Int32Array(new SharedArrayBuffer(4 * Board.length));
  private table = new PoseTable();
  private buffers: ChannelBuffer[] = [];
  private onBuffer: ((buffer: ChannelBuffer) => void) | undefined;

  private readonly queue: BatchWriter[] = [];
  /** Counts of commands: made, sent and answered. */
  private made = 0;
  private sent = 0;
  private answered = 0;
  private isFlushDue = false;
  private readonly questions = new Map<number, Question>();
  private readonly failures: Error[] = [];

  private readonly placed = new Placed();
  private readonly collisions = new CollisionLog();
  private forces: readonly ContactForce[] = [];
  private lines: PhysicsLines | null = null;
  private readonly scratch = { pose: newPose(), data: newVector() };

  constructor(
    private readonly id: number,
    settings: WorldSettings,
    private readonly post: (request: Request, transfer?: ArrayBuffer[]) => void,
  ) {
    super(settings);
    post({ physics: "create", world: id, settings, board: this.board });
  }

  get steps(): number {
    return Atomics.load(this.board, Board.steps);
  }

  get awake(): boolean {
    return this.ending === undefined && (this.isPending || Atomics.load(this.board, Board.awake) === 1);
  }

  private get isPending(): boolean {
    return this.answered < this.made;
  }

  received(): Received {
    if (this.failures.length > 0) throw this.failures.shift();
    return this.collisions.take(this, this.isPending);
  }

  contactForces(): readonly ContactForce[] {
    return this.forces;
  }

  debugLines(): PhysicsLines | null {
    return this.lines;
  }

  watchChannel(listener: (buffer: ChannelBuffer) => void, timeOrigin: number): void {
    this.order("watchChannel", timeOrigin);
    this.onBuffer = listener;
    for (const buffer of this.buffers.splice(0)) listener(buffer);
  }

  dispose(): void {
    this.end(this.disposedError());
    this.failures.length = 0;
  }

  hear(response: Response): void {
    if (response.physics === "buffer") {
      this.table.attach(response.buffer);
      if (this.onBuffer) this.onBuffer(response.buffer);
      else this.buffers.push(response.buffer);
    } else if (response.physics === "news") {
      this.takeNews(response.news);
      this.post({ physics: "heard", world: this.id });
    } else if (response.physics === "reply") {
      const first = this.answered;
      this.answered = this.sent;
      this.takeNews(response.news);
      for (const outcome of response.outcomes) this.settle(first + outcome.at, outcome);
      this.flush();
    }
  }

  /** Rejects all that waits. `received` raises the reason once. */
  end(reason: SkeinError): void {
    if (this.ending !== undefined) return;
    this.ending = reason;
    this.failures.unshift(reason);
    for (const { reject } of this.questions.values()) reject(reason);
    this.questions.clear();
    this.queue.length = 0;
    this.answered = this.made;
    this.table = new PoseTable();
    this.buffers = [];
    this.post({ physics: "dispose", world: this.id });
  }

  protected override checkRoom(call: Call, count: number): void {
    if (this.made - this.answered + count <= MAX_WAITING_CALLS) return;
    throw new SkeinError(
      "queue-full",
      `${call}: ${MAX_WAITING_CALLS} calls are waiting for the physics worker.`,
      "Make fewer, or await world.settled() between them.",
    );
  }

  protected submit(command: Command): void {
    if (this.queue.at(-1)?.isFull !== false) this.queue.push(new BatchWriter());
    this.queue.at(-1)!.add(command);
    this.made++;
    this.notePlace(command);
    if (this.isFlushDue) return;
    this.isFlushDue = true;
    // After the rest of the frame's work, so that all of it goes together.
    void Promise.resolve().then(() => this.flush());
  }

  protected ask(command: Command, raises = false): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.questions.set(this.made, { raises, resolve, reject });
      this.submit(command);
    });
  }

  protected await(command: Command): Promise<unknown> {
    return this.ask(command, true);
  }

  protected readPose(body: Body, out: BodyPose): BodyPose {
    const isPublished = !this.placed.isHeld(body, this.answered) && this.table.readId(body);
    if (isPublished) return readPublishedPose(this.table.row, out);
    return getPose(this.placed.states, indexOf(body) * STATE_FLOATS, out);
  }

  protected readGrounded(character: Body): boolean {
    if (this.placed.isHeld(character, this.answered) || !this.table.readId(character)) return false;
    this.table.row.getData(this.scratch.data);
    return this.scratch.data.x === 1;
  }

  private notePlace({ call, handle, values, details }: Command): void {
    const { placed, made } = this;
    if (call === "add" || call === "addCharacter") {
      const at = placed.hold(handle, made);
      placed.states.set(values, at);
    } else if (call === "addMany") {
      for (let body = 0; body < details.bodies.length; body++) {
        const at = placed.hold(details.bodies[body]!, made);
        for (let field = 0; field < STATE_FLOATS; field++)
          placed.states[at + field] = details.states[body * STATE_FLOATS + field]!;
      }
    } else if (call === "teleport") {
      const pose = this.readPose(handle as Body, this.scratch.pose);
      getVector(values, 0, pose.position);
      if (!Number.isNaN(values[SECOND_AT])) getRotation(values, SECOND_AT, pose.rotation);
      const at = placed.hold(handle, made);
      putPose(placed.states, at, pose);
    }
  }

  private flush(): void {
    this.isFlushDue = false;
    const writer = this.answered === this.sent ? this.queue.shift() : undefined;
    if (writer === undefined) return;
    this.sent += writer.count;
    const batch = writer.finish(this.queue.length > 0);
    this.post({ physics: "batch", world: this.id, batch }, [batch.words.buffer as ArrayBuffer]);
  }

  private settle(number: number, { value, error, refused = [] }: Outcome): void {
    for (const handle of refused) this.handles.release(handle);
    const question = this.questions.get(number);
    this.questions.delete(number);
    const failure = error ? unpackError(error) : question?.raises ? this.failures.shift() : undefined;
    if (failure === undefined) question?.resolve(value);
    else if (question === undefined) this.keep(failure);
    else question.reject(failure);
  }

  private takeNews({ collisions, forces, lines, failure }: News): void {
    if (collisions !== undefined) this.collisions.append(collisions);
    if (forces !== undefined) this.forces = unpackForces(forces);
    if (lines !== undefined) this.lines = lines;
    if (failure === undefined) return;
    this.paused = true;
    this.keep(unpackError(failure));
  }

  private keep(failure: Error): void {
    if (this.failures.length < MAX_KEPT_FAILURES) this.failures.push(failure);
  }
}
