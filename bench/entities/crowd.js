// The work that every contestant gets: a disc of entities, each circling at 2 m/s and turning at 1 m/s².

const SPEED = 2;
const ORBIT = 4;
const TURN_RATE = SPEED / ORBIT;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The disc's radius in metres: one entity to the square metre. */
export const crowdRadius = (count) => Math.sqrt(count / Math.PI) + ORBIT;

export class Crowd {
  cos = 1;
  sin = 0;

  /** One of `parts` equal shares of a crowd, with `count` entities. */
  constructor(count, part = 0, parts = 1) {
    /** For each entity: the centre of its circle, then the cosine and sine of its phase. */
    this.orbits = new Float32Array(4 * count);
    for (let index = 0; index < count; index++) {
      const id = index * parts + part;
      const [distance, bearing] = [Math.sqrt(id / Math.PI), id * GOLDEN_ANGLE];
      this.orbits.set(
        [distance * Math.cos(bearing), distance * Math.sin(bearing), Math.cos(id), Math.sin(id)],
        4 * index,
      );
    }
  }

  setTime(milliseconds) {
    this.cos = Math.cos((TURN_RATE * milliseconds) / 1000);
    this.sin = Math.sin((TURN_RATE * milliseconds) / 1000);
  }

  /** Fills `out` with position, velocity and acceleration, nine floats each, for the ids from `first`. */
  read(first, count, out) {
    const { orbits, cos: turnCos, sin: turnSin } = this;
    for (let from = 4 * first, to = 0; to < 9 * count; from += 4, to += 9) {
      const cos = turnCos * orbits[from + 2] - turnSin * orbits[from + 3];
      const sin = turnSin * orbits[from + 2] + turnCos * orbits[from + 3];
      out[to] = orbits[from] + ORBIT * cos;
      out[to + 2] = orbits[from + 1] + ORBIT * sin;
      out[to + 3] = -SPEED * sin;
      out[to + 5] = SPEED * cos;
      out[to + 6] = -SPEED * TURN_RATE * cos;
      out[to + 8] = -SPEED * TURN_RATE * sin;
    }
    return out;
  }
}
