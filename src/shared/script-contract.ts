// What the page and the script worker agree on, whatever that worker runs.

export interface ScriptApi {
  /** Throws unless this worker's file calls the function of that name. */
  need(service: string): void;
}
