export { hex, Trap } from "./fault.ts";
export { Machine, type MachineOptions } from "./machine.ts";
export type { GuestMemory } from "./memory.ts";
export { Program } from "./program.ts";
export { damagedSnapshot } from "./snapshot.ts";
export { A0, A7, READ, WRITE } from "./state.ts";
