type TouchListener = (a: number, b: number, sensor: boolean, started: boolean) => void;

/**
 * Turns an engine's events for pairs of colliders into one start and one end for each pair of bodies.
 * A trigger and a solid touch between the same two count apart.
 */
export class Touches {
  /** For each body, how many of its colliders' pairs touch, by `keyOf`. Both bodies list each touch. */
  pairs = new Map<number, Map<number, number>>();

  constructor(private readonly tell: TouchListener) {}

  note(a: number, b: number, sensor: boolean, started: boolean): void {
    const key = keyOf(b, sensor ? SENSES : SOLID);
    const before = this.pairs.get(a)?.get(key) ?? 0;
    if (before === 0 && !started) return;
    const after = before + (started ? 1 : -1);
    this.set(a, key, after);
    this.set(b, keyOf(a, sensor ? IS_SENSED : SOLID), after);
    if (before === 0 || after === 0) this.tell(a, b, sensor, started);
  }

  /** Ends all that a body touches, as it is removed. */
  endAll(body: number): void {
    for (const [key, count] of this.pairs.get(body) ?? []) {
      const [other, role] = [key >> ROLE_BITS, key & ((1 << ROLE_BITS) - 1)];
      const [a, b] = role === IS_SENSED ? [other, body] : [body, other];
      for (let left = count; left > 0; left--) this.note(a, b, role !== SOLID, false);
    }
  }

  private set(body: number, key: number, count: number): void {
    const own = this.pairs.get(body) ?? new Map<number, number>();
    if (count > 0) own.set(key, count);
    else own.delete(key);
    if (own.size > 0) this.pairs.set(body, own);
    else this.pairs.delete(body);
  }
}

const ROLE_BITS = 2;
const SOLID = 0;
const SENSES = 1;
const IS_SENSED = 2;
const keyOf = (other: number, role: number) => (other << ROLE_BITS) | role;
