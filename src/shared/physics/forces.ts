import type { ContactForce } from "./contract.ts";
import type { Body } from "./descriptions.ts";

/** Both bodies, the magnitude and the direction. */
const FORCE_NUMBERS = 6;

export function unpackForces(numbers: ArrayLike<number>): ContactForce[] {
  const forces: ContactForce[] = [];
  for (let at = 0; at < numbers.length; at += FORCE_NUMBERS) {
    forces.push({
      a: numbers[at] as Body,
      b: numbers[at + 1] as Body,
      magnitude: numbers[at + 2]!,
      direction: { x: numbers[at + 3]!, y: numbers[at + 4]!, z: numbers[at + 5]! },
    });
  }
  return forces;
}
