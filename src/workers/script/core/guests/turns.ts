import { Span } from "../../../../shared/trace/tracer.ts";
import type { Job } from "../scheduler.ts";
import type { Resident } from "./resident.ts";

/** Instructions for each unit of the scheduler's work. */
const INSTRUCTIONS_A_UNIT = 25;
/** What starting a call and answering it takes, in instructions. */
const TURN_COST = 2000;
const WORKING = new Span("guest work");

/** The guests that have work between steps. A slice serves as many as fit, so that quick calls do not wait one each. */
export class Turns implements Job {
  /** In the order of their turns. */
  readonly waiting = new Set<Resident>();

  constructor(private readonly afterSlice: () => void) {}

  run(allowance: number): boolean {
    const budget = allowance * INSTRUCTIONS_A_UNIT;
    let spent = 0;
    WORKING.begin();
    for (const resident of this.waiting) {
      const before = resident.guest.spent;
      this.waiting.delete(resident);
      if (resident.work(budget)) this.waiting.add(resident);
      spent += TURN_COST + resident.guest.spent - before;
      if (spent >= budget) break;
    }
    this.afterSlice();
    WORKING.end();
    return this.waiting.size > 0;
  }
}
