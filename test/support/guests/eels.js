// The swarm's eel as a guest for tests that have no compiler. It uses floats, the host's maths, chance and other nodes.

import { readProgram } from "../../../src/workers/script/guests-local/index.ts";
import { randomProgram } from "./random-program.js";

export const SMALL = { memoryBytes: 2 ** 17 };

export function spawnEel(bytes, options) {
  const program = readProgram(bytes);
  const head = program.spawn({ ...SMALL, seed: 5, properties: { follows: "" }, ...options });
  const objects = { head: { properties: head.node } };
  const ring = program.spawn({ ...SMALL, objects, properties: { follows: "head" }, ...options });
  const parts = [head, ring];
  for (const part of parts) part.call("_ready");
  const swim = (steps) => {
    for (let step = 0; step < steps; step++) for (const part of parts) part.call("_physics_process", 0.05);
    return parts.map((part) => part.checksum());
  };
  return { head, ring, swim };
}

/** Of an eel as it swims, and of a program that has run every kind of instruction. */
export function eelChecksums(bytes) {
  const { swim } = spawnEel(bytes);
  const random = readProgram(randomProgram(1).elf).spawn({ maxOutputBytes: 2 ** 20 });
  random.run();
  return [...swim(1), ...swim(2000), random.checksum()];
}
