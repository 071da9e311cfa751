// The page's end of the two rings, and of the calls beside them.

import { SkeinError } from "../../shared/errors.ts";
import type { NavApi, NavControl, NavNotice, SavedMesh } from "../../shared/nav/nav-contract.ts";
import {
  type NavReply,
  type NavRequest,
  RING_WORDS,
  replyCodec,
  requestCodec,
} from "../../shared/nav/nav-records.ts";
import { WordRing } from "../../shared/nav/word-ring.ts";
import type { WorkerHandle } from "../workers/start-worker.ts";
import { PendingQueries } from "./pending-queries.ts";
import type { Team } from "./team.ts";

const POLL_MS = 4;

const newRing = () => new WordRing(WordRing.allocate(RING_WORDS));

export class NavLine {
  readonly queries = new PendingQueries(this);
  readonly teams = new Map<number, Team>();
  private requests = newRing();
  private replies = newRing();
  private lastNumber = 0;
  private isOpen = true;

  constructor(readonly worker: WorkerHandle<NavApi, NavNotice>) {}

  async open(stepSeconds: number): Promise<void> {
    await this.worker.call("open", [this.settingsFor(stepSeconds)]);
    void this.readReplies();
  }

  /** For a worker that replaces a dead one. Requests wait in the new ring until it has loaded `meshes`. */
  reopen(stepSeconds: number, meshes: SavedMesh[]): void {
    this.replies.wake();
    this.requests = newRing();
    this.replies = newRing();
    this.worker.tell("open", [this.settingsFor(stepSeconds), meshes]);
  }

  /** For a mesh or a team. */
  nextNumber(): number {
    return ++this.lastNumber;
  }

  trySend(request: NavRequest): boolean {
    const isSent = this.requests.write(requestCodec.encode(request));
    this.requests.wake();
    return isSent;
  }

  send(request: NavRequest): void {
    if (this.trySend(request)) return;
    throw new SkeinError(
      "queue-full",
      `The nav worker has yet to read ${(4 * RING_WORDS) / 2 ** 20} MiB of requests, and there is no room for more.`,
      "Spread them over a few frames.",
    );
  }

  call<Name extends keyof NavControl>(
    method: Name,
    ...parameters: Parameters<NavControl[Name]>
  ): Promise<ReturnType<NavControl[Name]>> {
    return this.worker.call("control", [method, parameters]) as Promise<ReturnType<NavControl[Name]>>;
  }

  tell<Name extends keyof NavControl>(method: Name, ...parameters: Parameters<NavControl[Name]>): void {
    this.worker.tell("control", [method, parameters]);
  }

  close(): void {
    this.isOpen = false;
    this.worker.dispose();
    this.replies.wake();
  }

  private settingsFor(stepSeconds: number) {
    return { requests: this.requests.buffer, replies: this.replies.buffer, stepSeconds };
  }

  /** Not tied to frames, so that a hidden page gets its answers too. */
  private async readReplies(): Promise<void> {
    while (this.isOpen) {
      for (let words = this.replies.read(); words; words = this.replies.read())
        this.deliver(replyCodec.decode(words));
      if (this.isOpen)
        await (this.replies.whenWoken() ?? new Promise((resolve) => setTimeout(resolve, POLL_MS)));
    }
  }

  private deliver(reply: NavReply): void {
    if (reply.type === "answers") this.queries.receive(reply);
    else this.teams.get(reply.team)?.receive(reply);
  }
}
