import { Vector3 } from "three/webgpu";

const WINDOW_MS = 110;
const SHORTEST_MS = 16;

/** The last moments of a drag, which give a throw its velocity. */
export class Flick {
  private samples: { time: number; point: Vector3 }[] = [];

  note(time: number, point: Vector3): void {
    this.samples = [...this.since(time), { time, point: point.clone() }];
  }

  /** Zero for a pointer that had come to rest. */
  velocity(time: number): Vector3 {
    const samples = this.since(time);
    const [first, last] = [samples[0], samples.at(-1)];
    if (first === undefined || last === undefined) return new Vector3();
    const seconds = Math.max(SHORTEST_MS, last.time - first.time) / 1000;
    return new Vector3().subVectors(last.point, first.point).divideScalar(seconds);
  }

  private since(time: number) {
    return this.samples.filter((sample) => time - sample.time <= WINDOW_MS);
  }
}
