/** Time, as a core gets it from its host. */
export interface Clock {
  /** Milliseconds. In a worker of Skein's, on the page's `performance.now()` clock. */
  now(): number;
  /** When `now()` was 0, in milliseconds since 1970. Undefined where it is the page's clock already. */
  readonly timeOrigin?: number;
  /** With no wait, the action runs once other work has had its turn. Returns a function that cancels it. */
  after(milliseconds: number, action: () => void): () => void;
}
