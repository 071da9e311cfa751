import type { Clock } from "../../../shared/clock.ts";
import type { Job } from "./scheduler.ts";

export interface ServiceHost<News> extends Clock {
  wake(job: Job): void;
  /** To the page. */
  notify(news: News): void;
}

/** One kind of work that a script worker can do. */
export interface Service<News = unknown, Saved = unknown> {
  /** The public function that serves it. */
  readonly name: string;
  /** With `saved`, it goes on from there. */
  start(host: ServiceHost<News>, saved?: Saved): RunningService<Saved>;
}

export interface RunningService<Saved> {
  /** What the page can call. */
  readonly calls: object;
  /** Plain data, from which a capture starts in mid-run. The service is not used again. */
  save(): Saved;
}
