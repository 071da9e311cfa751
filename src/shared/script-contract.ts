// What the page and the script worker agree on, whatever that worker runs.

export interface ScriptApi {
  /** Throws unless the worker has this service. */
  need(service: string): void;
}

export interface ScriptNotice<News = unknown> {
  service: string;
  news: News;
}
