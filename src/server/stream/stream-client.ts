// Apart from its class, so that a user of this type needs no types for `ws`.

/** A page, or whatever else has connected. */
export interface StreamClient {
  /** Its canvas in CSS pixels, or 1280 by 720 until it says. */
  readonly width: number;
  readonly height: number;
  /** The codes of the keys that it holds down, such as `KeyW`. */
  readonly keys: ReadonlySet<string>;
  readonly framesSent: number;
  /** Those that it was too slow for. */
  readonly framesDropped: number;
  close(): void;
}
