export { type Fault, type FaultCause, hex, Trap } from "./fault.ts";
export type { Heap } from "./heap.ts";
export { Machine, type MachineOptions, type Outcome } from "./machine.ts";
export type { GuestMemory } from "./memory.ts";
export { Program } from "./program.ts";
export type { Registers } from "./registers.ts";
export { A0, A7, RA, READ, SP, WRITE } from "./state.ts";
