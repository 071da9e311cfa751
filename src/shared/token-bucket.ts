/** Allows `perSecond` events on average, and up to a second's worth at once. */
export class TokenBucket {
  private tokens: number;
  private filledAt = -Infinity;

  constructor(private readonly perSecond: number) {
    this.tokens = perSecond;
  }

  /** `now` is in milliseconds. */
  take(now: number): boolean {
    this.tokens = Math.min(this.perSecond, this.tokens + (this.perSecond * (now - this.filledAt)) / 1000);
    this.filledAt = now;
    if (this.tokens < 1) return false;
    this.tokens--;
    return true;
  }
}
