// The benchmark's world. The zone and the page each run it, so the page knows the truth at any moment.

import { seededRandom } from "../../test/support/random.js";

const SPEED = 2;
const STEERING = 1;
const TURN_RATE = STEERING / SPEED;
const TICK_SECONDS = 0.05;
const WIDTH_METRES = 400;
const STRIDE = 9;

/** Every entity moves at 2 m/s and steers at 1 m/s², in a new direction after each 0.5 to 1.5 s. */
export class SteeringSwarm {
  tick = 0;
  #randomBelow = seededRandom(1);
  #arc = { forward: 0, inward: 0 };

  constructor(count) {
    this.count = count;
    this.ids = Int32Array.from({ length: count }, (_, index) => index);
    this.bodies = new Float64Array(STRIDE * count);
    this.ticksToTurn = new Uint8Array(count);
    for (let index = 0; index < count; index++) {
      const at = STRIDE * index;
      const heading = this.#direction();
      for (let axis = 0; axis < 3; axis++) {
        this.bodies[at + axis] = WIDTH_METRES * (this.#random() - 0.5);
        this.bodies[at + 3 + axis] = SPEED * heading[axis];
      }
      this.#turn(index);
      this.ticksToTurn[index] = 1 + this.#random() * this.ticksToTurn[index];
    }
  }

  /** Exactly, along the arc of a circle. */
  step() {
    const { bodies, ticksToTurn } = this;
    const sin = Math.sin(TURN_RATE * TICK_SECONDS);
    const cos = Math.cos(TURN_RATE * TICK_SECONDS);
    const [forward, inward, outward] = [sin / TURN_RATE, (1 - cos) / TURN_RATE ** 2, sin * TURN_RATE];
    for (let index = 0; index < this.count; index++) {
      for (let at = STRIDE * index, end = at + 3; at < end; at++) {
        const velocity = bodies[at + 3];
        const acceleration = bodies[at + 6];
        bodies[at] += velocity * forward + acceleration * inward;
        bodies[at + 3] = velocity * cos + acceleration * forward;
        bodies[at + 6] = acceleration * cos - velocity * outward;
      }
      if (--ticksToTurn[index] === 0) this.#turn(index);
    }
    this.tick++;
  }

  read(index, out) {
    out.id = this.ids[index];
    this.#vector(STRIDE * index, out.position);
    this.#vector(STRIDE * index + 3, out.velocity);
    this.#vector(STRIDE * index + 6, out.acceleration);
  }

  /** Goes forward to a moment that may lie between ticks, for `distanceTo`. */
  seek(seconds) {
    while ((this.tick + 1) * TICK_SECONDS <= seconds) this.step();
    const angle = TURN_RATE * (seconds - this.tick * TICK_SECONDS);
    this.#arc.forward = Math.sin(angle) / TURN_RATE;
    this.#arc.inward = (1 - Math.cos(angle)) / TURN_RATE ** 2;
  }

  distanceTo(index, point) {
    const { bodies } = this;
    const { forward, inward } = this.#arc;
    const at = STRIDE * index;
    const x = bodies[at] + forward * bodies[at + 3] + inward * bodies[at + 6] - point.x;
    const y = bodies[at + 1] + forward * bodies[at + 4] + inward * bodies[at + 7] - point.y;
    const z = bodies[at + 2] + forward * bodies[at + 5] + inward * bodies[at + 8] - point.z;
    return Math.sqrt(x * x + y * y + z * z);
  }

  #vector(at, out) {
    out.x = this.bodies[at];
    out.y = this.bodies[at + 1];
    out.z = this.bodies[at + 2];
  }

  #turn(index) {
    const { bodies } = this;
    const at = STRIDE * index + 3;
    const [x, y, z] = this.#direction();
    const along = (x * bodies[at] + y * bodies[at + 1] + z * bodies[at + 2]) / SPEED ** 2;
    const acrossX = x - along * bodies[at];
    const acrossY = y - along * bodies[at + 1];
    const acrossZ = z - along * bodies[at + 2];
    const scale = STEERING / Math.sqrt(acrossX * acrossX + acrossY * acrossY + acrossZ * acrossZ);
    bodies[at + 3] = scale * acrossX;
    bodies[at + 4] = scale * acrossY;
    bodies[at + 5] = scale * acrossZ;
    this.ticksToTurn[index] = 10 + 21 * this.#random();
  }

  #random() {
    return this.#randomBelow(2 ** 30) / 2 ** 30;
  }

  #direction() {
    const y = 2 * this.#random() - 1;
    const bearing = 2 * Math.PI * this.#random();
    const level = Math.sqrt(1 - y * y);
    return [level * Math.cos(bearing), y, level * Math.sin(bearing)];
  }
}
