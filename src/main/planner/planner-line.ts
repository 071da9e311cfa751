// The line to the script worker's planner. All the orders of one task of the page's go in one message.

import {
  ANSWER_LENGTH,
  type Answer,
  type Batch,
  type Order,
  type PlanningApi,
} from "../../shared/planner/contract.ts";
import type { ScriptApi } from "../../shared/script-contract.ts";
import { Span } from "../../shared/trace/tracer.ts";
import type { WorkerHandle } from "../workers/start-worker.ts";

export type ScriptWorker = WorkerHandle<ScriptApi & PlanningApi, Batch>;

/** A request that waits, or an agent. */
interface Asker {
  hear(answer: Answer): void;
}

const ANSWERS = new Span("plans");

export class PlannerLine {
  readonly askers = new Map<number, Asker>();
  /** How many of them are requests, and how many agents. */
  waiting = 0;
  agents = 0;
  private orders: Batch = [];
  private lastId = 0;

  constructor(readonly worker: ScriptWorker) {}

  nextId(): number {
    return ++this.lastId;
  }

  send(...order: Order): void {
    if (this.orders.length === 0) queueMicrotask(this.flush);
    this.orders.push(...order);
  }

  readonly flush = (): void => {
    if (this.orders.length === 0) return;
    this.worker.tell("orders", [this.orders]);
    this.orders = [];
  };

  /** They were for a worker that has died. */
  forgetOrders(): void {
    this.orders = [];
  }

  receive(answers: Batch): void {
    ANSWERS.begin();
    for (let at = 0; at < answers.length; at += ANSWER_LENGTH)
      this.askers.get(answers[at + 1] as number)?.hear(answers.slice(at, at + ANSWER_LENGTH) as Answer);
    ANSWERS.end();
  }
}
