import { checkInteger } from "../../../../shared/errors.ts";
import type { GuestFault } from "../../../../shared/guests/terms.ts";
import { type Arena, theArena } from "./arena.ts";
import { describeFault, Trap } from "./fault.ts";
import { Heap } from "./heap.ts";
import { type Decoded, INSTRUCTIONS } from "./isa/decode.ts";
import { type Layout, layOut } from "./layout.ts";
import { callLinux } from "./linux.ts";
import { GuestMemory } from "./memory.ts";
import { Pages } from "./pages.ts";
import { Processor } from "./processor.ts";
import type { Program } from "./program.ts";
import { Registers } from "./registers.ts";
import { SharedCode } from "./shared-code.ts";
import { readSnapshot, writeSnapshot } from "./snapshot.ts";
import { RETURN_BYTES, startUp } from "./start-up.ts";
import {
  A7,
  CODE_START,
  HOT_AFTER,
  MEPC,
  ORIGIN,
  OUTSIDE,
  PAGE,
  PAGE_TABLE,
  RA,
  REGISTER_BYTES,
  roundDown,
  SINK,
  SLOTS,
  SP,
  WRITE,
} from "./state.ts";
import { accessCsr } from "./system.ts";

export interface MachineOptions {
  /** All that the guest may use: program, stack and heap. 20 MiB unless given. Only pages that it writes cost anything. */
  readonly memoryBytes?: number | undefined;
  /** 1 MiB, or a quarter of `memoryBytes` if that is less. */
  readonly stackBytes?: number | undefined;
  /** For start-up, and then for each call, however many runs it is spread over. Past it is an `endless-loop`. No limit unless given. */
  readonly maxInstructions?: number | undefined;
  /** For start-up, and then for each call. No limit unless given. */
  readonly maxOutputBytes?: number | undefined;
  /** Grants a clock, in milliseconds. Without it the time is always 0. */
  readonly clock?: (() => number) | undefined;
  /** Grants randomness: fills `bytes`. Without it they stay zero. */
  readonly random?: ((bytes: Uint8Array) => void) | undefined;
  /** Takes what the guest writes to descriptor 1 or 2. */
  readonly onOutput?: ((bytes: Uint8Array, descriptor: number) => void) | undefined;
  /**
   * Sees each `ecall` and each use of opcode 0x5b first. Returns false to leave it to the Linux calls. A `Trap`
   * thrown here faults the guest; anything else passes through `run`.
   */
  readonly onCall?: ((number: number, machine: Machine) => boolean) | undefined;
  /** How often code is reached before it is translated. Results never depend on it. */
  readonly translateAfter?: number | undefined;
}

/**
 * Why `run` returned: the called function `returned`; the guest `stopped` itself (the Stop word or `wfi`) or
 * `exited`; it is `paused`, and the next `run` goes on; or it `faulted`. Its functions can be called after any of these.
 */
type Outcome = "returned" | "stopped" | "exited" | "paused" | "faulted";

/** WebAssembly moves to its faster code only between calls, so a long run is cut into calls of this many instructions. */
const MOST_FUEL = 2 ** 18;
/** Leaving the generated code takes about as long as this many instructions. */
const HOST_CALL_COST = 200;
const COUNTS = ["instructions", "charged", "callStart", "printed", "stackTop"] as const;

/** One guest. It starts at the program's entry point, with a Linux stack. */
export class Machine {
  readonly registers: Registers;
  readonly memory: GuestMemory;
  readonly pages: Pages;
  readonly heap: Heap;
  readonly layout: Layout;
  instructions = 0;
  /** The host's work for it, counted as instructions that take as long. Budgets and limits go by the sum of the two. */
  charged = 0;
  /** Set when it exits. */
  exitCode: number | undefined;
  /** Set when it faults, until the next `beginCall`. */
  fault: GuestFault | undefined;
  private readonly arena: Arena = theArena();
  private readonly state: number;
  private readonly code: SharedCode;
  private readonly processor: Processor;
  /** Where each call's stack starts. */
  private stackTop = 0;
  private callStart = 0;
  private printed = 0;
  private interruption: Outcome | undefined;

  constructor(
    readonly program: Program,
    readonly options: MachineOptions = {},
  ) {
    const { arena } = this;
    const hotAfter = checkInteger("translateAfter", options.translateAfter ?? 500, 1, 2 ** 31 - 1);
    this.layout = layOut(program, options.memoryBytes, options.stackBytes);
    this.state = arena.allocate(this.stateBytes);
    this.code = SharedCode.acquire(arena, program);
    this.heap = new Heap(this.layout);
    this.pages = new Pages(arena, this.state, this.layout, this.code, this.heap);
    this.memory = new GuestMemory(arena, this.pages);
    this.registers = new Registers(arena, this.state);
    this.processor = new Processor(arena, this.state, this.code, this.memory, this.registers, this);
    arena.view.setInt32(this.state + HOT_AFTER, hotAfter, true);
    this.registers.set(ORIGIN / 8, this.layout.origin);
    this.registers.set(OUTSIDE / 8, -this.layout.span);
    this.registers.set(CODE_START / 8, this.code.start);
    this.registers.set(SLOTS / 8, this.code.slots);
    try {
      startUp(this);
    } catch (error) {
      this.dispose();
      throw error;
    }
    this.stackTop = this.registers.getAddress(SP);
  }

  get spent(): number {
    return this.instructions + this.charged;
  }

  /** Runs at most `budget` instructions, exactly. Only what `charge` adds can take it further. */
  run(budget = Number.POSITIVE_INFINITY): Outcome {
    const { processor, registers, returnAddress } = this;
    const limit = this.options.maxInstructions ?? Number.POSITIVE_INFINITY;
    const end = Math.min(this.spent + budget, this.callStart + limit);
    try {
      while (registers.pc !== returnAddress) {
        if (this.spent >= this.callStart + limit)
          throw new Trap("endless-loop", `ran past its limit of ${limit} instructions`);
        if (this.spent >= end) return "paused";
        processor.advance(Math.min(end - this.spent, MOST_FUEL));
        const outcome = processor.request && this.answer(processor.request);
        if (outcome) return outcome;
      }
      return "returned";
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      this.fail(error);
      return "faulted";
    }
  }

  /**
   * Makes the next `run` call the function at `address`, giving up any call that is paused. Resets `sp`, `ra` and the
   * limits on instructions and output. Then `push` what it needs, and set its argument registers.
   */
  beginCall(address: number): void {
    this.registers.pc = address;
    this.registers.set(SP, this.stackTop);
    this.registers.set(RA, this.returnAddress);
    this.callStart = this.spent;
    this.printed = 0;
    this.fault = undefined;
  }

  /** Keeps all that is on the stack now from later calls: a guest that stops inside `main` may still point at it. */
  keepStack(): void {
    const sp = roundDown(this.registers.getAddress(SP), 16);
    if (sp > this.layout.stackStart && sp < this.stackTop) this.stackTop = sp;
  }

  /** Makes room on the stack, aligned to 16 bytes, and gives its address. */
  push(size: number): number {
    const address = roundDown(this.registers.getAddress(SP) - size, 16);
    this.registers.set(SP, address);
    return address;
  }

  /** Counts the host's work as so many instructions, against the budget and the limit. */
  charge(instructions: number): void {
    this.charged += Math.ceil(instructions);
  }

  /** From `onCall`: ends this run once the hook returns. */
  interrupt(outcome: "stopped" | "exited"): void {
    this.interruption = outcome;
  }

  now(): number {
    return this.options.clock?.() ?? 0;
  }

  /** Sends bytes to `onOutput`. Traps past the output limit, after those that fit. */
  print(bytes: Uint8Array, descriptor = 1): void {
    const allowed = bytes.subarray(0, Math.max(0, this.outputLimit - this.printed));
    if (allowed.length > 0) this.options.onOutput?.(allowed, descriptor);
    this.countOutput(bytes.length);
  }

  countOutput(bytes: number): void {
    this.printed += bytes;
    this.charge(bytes);
    if (this.printed > this.outputLimit)
      throw new Trap("output-limit", `put out over ${this.outputLimit} bytes`);
  }

  /** Records a trap as the guest's fault. For one caught outside `run`, as when a result is read. */
  fail(trap: Trap): GuestFault {
    this.fault = describeFault(trap, this);
    return this.fault;
  }

  /** Its whole state, even in the middle of a call. Not from `onCall`. */
  snapshot(): Uint8Array {
    const { bytes } = this.arena;
    const pages = [...this.pages.owned].sort(([a], [b]) => a - b);
    this.registers.set(SINK, 0);
    return writeSnapshot({
      books: {
        shape: this.shape,
        counts: COUNTS.map((name) => this[name]),
        exitCode: this.exitCode,
        heap: this.heap.save(),
        pages: pages.map(([page]) => page),
      },
      registers: bytes.subarray(this.state, this.state + REGISTER_BYTES),
      pages: pages.map(([, at]) => bytes.subarray(at, at + PAGE)),
    });
  }

  /** Takes a snapshot of any machine with the same program and memory limits. Throws `bad-file` for another. */
  restore(snapshot: Uint8Array): void {
    const mayWrite = (address: number) => this.pages.allows(address, WRITE);
    const { books, registers, pages } = readSnapshot(snapshot, this.shape, this.layout, mayWrite);
    this.pages.clear();
    this.heap.load(books.heap);
    for (const [index, page] of books.pages.entries()) {
      const at = this.pages.own(page);
      this.arena.bytes.set(pages[index]!, at);
    }
    this.arena.bytes.set(registers, this.state);
    // Both keep only the bits that exist.
    this.registers.pc += 0;
    this.registers.fcsr += 0;
    for (const [index, name] of COUNTS.entries()) this[name] = books.counts[index]!;
    this.exitCode = books.exitCode;
    this.fault = undefined;
  }

  /** Gives its memory back. A machine that is only dropped keeps it. Call it once, and nothing after it. */
  dispose(): void {
    this.pages.clear();
    this.arena.free(this.state, this.stateBytes);
    this.code.release();
  }

  private get outputLimit(): number {
    return this.options.maxOutputBytes ?? Number.POSITIVE_INFINITY;
  }

  private get stateBytes(): number {
    return PAGE_TABLE + (8 * this.layout.span) / PAGE;
  }

  private get returnAddress(): number {
    return this.layout.heapStart - RETURN_BYTES;
  }

  private get shape(): number[] {
    return [this.program.checksum, this.layout.memoryBytes, this.layout.stackStart];
  }

  /** Carries out an instruction that is the host's. Gives an outcome if it ends the run. */
  private answer(request: Decoded): Outcome | undefined {
    const { registers } = this;
    const { name } = INSTRUCTIONS[request.number]!;
    this.interruption = undefined;
    this.charge(HOST_CALL_COST);
    if (name === "ecall" || name === "call") {
      const number = name === "call" ? request.immediate & 0xfff : registers.getAddress(A7);
      if (!this.options.onCall?.(number, this)) callLinux(this, number);
    } else if (name === "csr") accessCsr(this, request);
    else if (name === "stop" || name === "wfi") this.interrupt("stopped");
    else if (name === "ebreak") throw new Trap("abort", "ran into a trap (ebreak)");
    else if (this.program.isBare) registers.pc = registers.getAddress(MEPC / 8) - request.length;
    else throw new Trap("illegal-instruction", `ran ${name}, which user mode may not`);
    this.processor.retire(request);
    return this.interruption;
  }
}
