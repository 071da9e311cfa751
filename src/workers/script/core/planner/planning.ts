// The planner as a service of the script worker: it takes the page's orders, and answers in batches.

import {
  type Answer,
  type Batch,
  ORDER_LENGTHS,
  type Order,
  PLANNING,
  type PlanFile,
  type PlanningApi,
  toSent,
} from "../../../../shared/planner/contract.ts";
import type { PackedRequest } from "../../../../shared/planner/request.ts";
import { Counter } from "../../../../shared/trace/tracer.ts";
import { packError } from "../../../../shared/worker-contract.ts";
import type { RunningService, Service, ServiceHost } from "../service.ts";
import { Domain } from "./domain.ts";
import { Lanes } from "./lanes.ts";
import { Mind } from "./mind.ts";
import { checkTiming, planOf, questionOf, resultOf } from "./results.ts";
import { restoreMind, type SavedMind, saveMind } from "./saved-minds.ts";

interface Saved {
  files: Map<number, PlanFile[]>;
  requests: Map<number, [domain: number, request: PackedRequest]>;
  minds: [id: number, domain: number, mind: SavedMind][];
}

const WAITING = new Counter("plans waiting");

/** For `serveScripts`. */
export const planning: Service = {
  name: PLANNING,
  start: (host, saved) => new Planning(host, saved as Saved | undefined),
};

class Planning implements RunningService<Saved> {
  private readonly files: Saved["files"] = new Map();
  private readonly domains = new Map<number, Domain>();
  private readonly requests: Saved["requests"] = new Map();
  private readonly minds = new Map<number, Mind>();
  private readonly lanes: Lanes;
  private answers: Batch = [];

  readonly calls: PlanningApi = {
    loadDomain: (number, files) => {
      const domain = Domain.load(files);
      this.domains.set(number, domain);
      this.files.set(number, files);
      return domain.summary;
    },
    orders: (batch) => {
      for (let at = 0; at < batch.length; ) {
        const length = ORDER_LENGTHS[batch[at] as Order[0]];
        this.obey(batch.slice(at, at + length) as Order);
        at += length;
      }
      this.flush();
    },
    inspectAgent: (id, done) => {
      const mind = this.minds.get(id)!;
      mind.catchUp(done);
      return mind.details();
    },
  };

  constructor(
    private readonly host: ServiceHost<Batch>,
    saved: Saved | undefined,
  ) {
    this.lanes = new Lanes(host.wake, () => this.flush());
    for (const [number, files] of saved?.files ?? []) this.calls.loadDomain(number, files);
    for (const [id, [domain, request]] of saved?.requests ?? []) this.plan(id, domain, request);
    for (const [id, domain, mind] of saved?.minds ?? []) {
      this.minds.set(id, restoreMind(this.domains.get(domain)!, mind));
      if (mind.isThinking) this.think(id);
    }
  }

  /** Searches that are under way start again. */
  save(): Saved {
    const numbers = new Map([...this.domains].map(([number, domain]) => [domain, number]));
    const minds = [...this.minds].map(([id, mind]): Saved["minds"][0] => [
      id,
      numbers.get(mind.domain)!,
      saveMind(mind),
    ]);
    return { files: this.files, requests: this.requests, minds };
  }

  private obey(order: Order): void {
    const id = order[1];
    switch (order[0]) {
      case "plan":
        this.plan(id, order[2], order[3]);
        break;
      case "add":
        this.minds.set(id, new Mind(this.domains.get(order[2])!, order[3]));
        this.think(id);
        break;
      case "drop":
        this.lanes.drop(id);
        this.requests.delete(id);
        this.minds.delete(id);
        break;
      case "set": {
        const mind = this.minds.get(id)!;
        mind.catchUp(order[2]);
        mind.learn(order[3]);
        mind.isInDoubt = mind.isThinking;
        this.review(id, mind);
        break;
      }
      case "replan": {
        const [, , done, round, hasFailed, brief, facts] = order;
        const mind = this.minds.get(id)!;
        mind.catchUp(done);
        mind.learn(facts);
        mind.rethink(round, hasFailed);
        if (brief !== null) mind.request.brief = brief;
        this.think(id);
        break;
      }
      case "unload":
        this.domains.delete(id);
        this.files.delete(id);
    }
  }

  private plan(id: number, domain: number, request: PackedRequest): void {
    try {
      const timing = request.details ? checkTiming(request.details) : undefined;
      this.lanes.add(id, {
        question: questionOf(this.domains.get(domain)!, request),
        onVerdict: (verdict) => {
          const result = resultOf(verdict, timing);
          this.requests.delete(id);
          this.answer("result", id, 0, toSent(result, result.plan));
        },
      });
      this.requests.set(id, [domain, request]);
    } catch (error) {
      this.answer("error", id, 0, packError(error));
    }
  }

  private think(id: number): void {
    const mind = this.minds.get(id)!;
    try {
      this.lanes.add(id, {
        question: mind.question(),
        onVerdict: (verdict) => {
          mind.adopt(verdict.solution);
          const plan = verdict.solution && planOf(verdict.solution);
          if (plan) this.answer("steps", id, mind.round, toSent(plan, plan));
          else this.answer("result", id, mind.round, resultOf(verdict, undefined));
          if (mind.isInDoubt) this.review(id, mind);
        },
      });
    } catch (error) {
      this.lanes.drop(id);
      mind.adopt(undefined);
      this.answer("error", id, mind.round, packError(error));
    }
  }

  private review(id: number, mind: Mind): void {
    if (!mind.isPlanSound()) this.answer("stale", id, mind.round, null);
  }

  private answer(...answer: Answer): void {
    this.answers.push(...answer);
  }

  private flush(): void {
    WAITING.set(this.lanes.size);
    if (this.answers.length === 0) return;
    this.host.notify(this.answers);
    this.answers = [];
  }
}
