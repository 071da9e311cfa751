// Shares the work among the queries that wait, so that neither a large batch nor a long search holds up the rest.

import { answersTo, type Query } from "../../../shared/nav/nav-records.ts";
import { MAX_NODES, QUERY_KINDS } from "../../../shared/nav/nav-terms.ts";
import { AnswerSheet } from "./answer-sheet.ts";
import type { NavHost } from "./host.ts";
import type { Level } from "./level.ts";
import { ANSWERERS, type Attempt, listAgentsWithin } from "./queries.ts";
import type { Saved } from "./saved.ts";
import type { Teams } from "./team.ts";
import type { WorkMeter } from "./work-meter.ts";

/**
 * What a batch does before the next has its turn. The binding cannot pause a search, so one that outgrows this
 * is given up, and run again in the slow lane. That lane gets half of the work while the other has any to do.
 */
const SHARE = 4096;
/** Keeps a reply far smaller than the ring. */
const MOST_POINTS = 16_384;

interface Job extends Omit<Attempt, "question"> {
  question: Query;
}

function newJob(level: Level, question: Query, index: number): Job {
  return { level, question, index, isFollowing: false, patience: SHARE };
}

export class QueryQueue {
  /** By ticket. A map keeps its order, so each is a queue from which any job can be dropped. */
  private readonly fast = new Map<number, Job>();
  private readonly slow = new Map<number, Job>();
  /** The work that the fast lane may do before the next slow search. */
  private owed = 0;
  private readonly sheet = new AnswerSheet();

  constructor(
    private readonly host: NavHost,
    private readonly meter: WorkMeter,
    private readonly teams: Teams,
  ) {}

  get isEmpty(): boolean {
    return this.fast.size + this.slow.size === 0;
  }

  add(level: Level, question: Query): void {
    this.fast.set(question.ticket, newJob(level, question, 0));
  }

  cancel(ticket: number): void {
    this.fast.delete(ticket);
    this.slow.delete(ticket);
  }

  cancelAll(level: Level): void {
    for (const [ticket, job] of [...this.fast, ...this.slow]) if (job.level === level) this.cancel(ticket);
  }

  /** Works until the meter reaches `limit`, or the page has too much to read. */
  run(limit: number): void {
    const { fast, slow, meter } = this;
    while (!this.isEmpty && meter.work < limit && this.host.hasRoom()) {
      const isSlow = slow.size > 0 && (this.owed <= 0 || fast.size === 0);
      const lane = isSlow ? slow : fast;
      const job = lane.values().next().value!;
      lane.delete(job.question.ticket);
      const before = meter.work;
      this.serve(job, isSlow);
      const spent = meter.work - before;
      this.owed = isSlow ? spent : Math.max(0, this.owed - spent);
    }
  }

  save() {
    const jobsOf = (lane: Map<number, Job>) =>
      Array.from(lane.values(), ({ question, index }) => ({ question, index }));
    return { fast: jobsOf(this.fast), slow: jobsOf(this.slow), owed: this.owed };
  }

  restore(saved: Saved<QueryQueue>, levels: ReadonlyMap<number, Level>): void {
    for (const lane of ["fast", "slow"] as const) {
      for (const { question, index } of saved[lane])
        this[lane].set(question.ticket, newJob(levels.get(question.mesh)!, question, index));
    }
    this.owed = saved.owed;
  }

  private serve(job: Job, isSlow: boolean): void {
    const { sheet, meter } = this;
    const { question } = job;
    const { ticket } = question;
    const count = answersTo(question);
    let limit = Number.POSITIVE_INFINITY;
    let isGivenUp = false;
    job.patience = isSlow ? MAX_NODES : SHARE;
    job.isFollowing = false;
    while (!isGivenUp && job.index < count && meter.work < limit && sheet.pointCount < MOST_POINTS) {
      const answered = sheet.count;
      if (question.type === "query") ANSWERERS[QUERY_KINDS[question.kind]!](job as Attempt, sheet);
      else meter.work += listAgentsWithin(question, this.teams, sheet);
      meter.work++;
      isGivenUp = sheet.count === answered;
      if (!isGivenUp) job.index++;
      // The share starts after the first answer, which may have prepared for the rest.
      if (!job.isFollowing) limit = isSlow ? 0 : meter.work + SHARE;
      job.isFollowing = true;
    }
    if (sheet.count > 0) this.host.send(sheet.take(ticket, job.level.routes.revision));
    if (job.index < count) (isGivenUp ? this.slow : this.fast).set(ticket, job);
  }
}
