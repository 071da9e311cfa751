// The work that every contestant gets: a disc of entities, each circling at 2 m/s and turning at 1 m/s².

const SPEED = 2;
const ORBIT = 4;
const TURN_RATE = SPEED / ORBIT;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The disc's radius in metres: one entity to the square metre. */
export const crowdRadius = (count) => Math.sqrt(count / Math.PI) + ORBIT;

export class Crowd {
  motion = { x: 0.5, y: 0, z: 0.5, vx: 0.5, vy: 0, vz: 0.5, ax: 0.5, ay: 0, az: 0.5 };
  cos = 0.5;
  sin = 0.5;

  constructor(count) {
    /** For each entity: the centre of its circle, then the cosine and sine of its phase. */
    this.orbits = new Float32Array(4 * count);
    for (let id = 0; id < count; id++) {
      const [distance, bearing] = [Math.sqrt(id / Math.PI), id * GOLDEN_ANGLE];
      this.orbits.set(
        [distance * Math.cos(bearing), distance * Math.sin(bearing), Math.cos(id), Math.sin(id)],
        4 * id,
      );
    }
  }

  setTime(milliseconds) {
    this.cos = Math.cos((TURN_RATE * milliseconds) / 1000);
    this.sin = Math.sin((TURN_RATE * milliseconds) / 1000);
  }

  /** Returns `this.motion`, filled in. */
  read(id) {
    const { orbits, motion } = this;
    const cos = this.cos * orbits[4 * id + 2] - this.sin * orbits[4 * id + 3];
    const sin = this.sin * orbits[4 * id + 2] + this.cos * orbits[4 * id + 3];
    motion.x = orbits[4 * id] + ORBIT * cos;
    motion.z = orbits[4 * id + 1] + ORBIT * sin;
    motion.vx = -SPEED * sin;
    motion.vz = SPEED * cos;
    motion.ax = -SPEED * TURN_RATE * cos;
    motion.az = -SPEED * TURN_RATE * sin;
    return motion;
  }
}
