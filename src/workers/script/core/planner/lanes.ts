// Two jobs for the scheduler. Every inquiry gets one short turn, which is all that most need. One that needs more
// starts again in the slow lane, where only a few are under way at once, since each may hold much memory.

import { Span } from "../../../../shared/trace/tracer.ts";
import type { Job } from "../scheduler.ts";
import { Inquiry, type Question, type Verdict } from "./inquiry.ts";

interface Errand {
  question: Question;
  onVerdict(verdict: Verdict): void;
}

const QUICK_WORK = 10_000;
/** The work of taking up a request and answering it. It also keeps a batch of answers small for the page. */
const OVERHEAD = 100;
const MOST_UNDER_WAY = 4;
const QUICK = new Span("quick plans");
const SLOW = new Span("long search");

export class Lanes {
  /** Each in the order of its turns, by id. */
  private readonly fresh = new Map<number, Errand>();
  private readonly waiting = new Map<number, Errand>();
  private readonly underWay = new Map<number, [Errand, Inquiry]>();

  constructor(
    private readonly wake: (job: Job) => void,
    private readonly afterTurn: () => void,
  ) {}

  get size(): number {
    return this.fresh.size + this.waiting.size + this.underWay.size;
  }

  /** It replaces any other with this id. */
  add(id: number, errand: Errand): void {
    this.drop(id);
    this.fresh.set(id, errand);
    this.wake(this.quickLane);
  }

  drop(id: number): void {
    this.underWay.get(id)?.[1].abandon();
    this.underWay.delete(id);
    this.waiting.delete(id);
    this.fresh.delete(id);
  }

  private readonly quickLane: Job = {
    run: (allowance) => {
      QUICK.begin();
      let left = allowance;
      for (const [id, errand] of this.fresh) {
        this.fresh.delete(id);
        const inquiry = new Inquiry(errand.question);
        const verdict = inquiry.advance(QUICK_WORK);
        if (verdict !== undefined) errand.onVerdict(verdict);
        else {
          inquiry.abandon();
          this.waiting.set(id, errand);
          this.wake(this.slowLane);
        }
        left -= OVERHEAD + inquiry.spent;
        if (left <= 0) break;
      }
      QUICK.end();
      this.afterTurn();
      return this.fresh.size > 0;
    },
  };

  private readonly slowLane: Job = {
    run: (allowance) => {
      for (const [id, errand] of this.waiting) {
        if (this.underWay.size >= MOST_UNDER_WAY) break;
        this.waiting.delete(id);
        this.underWay.set(id, [errand, new Inquiry(errand.question)]);
      }
      const [first] = this.underWay;
      if (first === undefined) return false;
      const [id, [errand, inquiry]] = first;
      this.underWay.delete(id);
      SLOW.begin();
      const verdict = inquiry.advance(allowance);
      SLOW.end();
      if (verdict === undefined) this.underWay.set(id, [errand, inquiry]);
      else errand.onVerdict(verdict);
      this.afterTurn();
      return this.underWay.size + this.waiting.size > 0;
    },
  };
}
