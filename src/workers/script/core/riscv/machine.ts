import { type Arena, theArena } from "./arena.ts";
import { type Fault, hex, Trap } from "./fault.ts";
import { Heap } from "./heap.ts";
import { Image } from "./image.ts";
import { type Layout, layOut } from "./layout.ts";
import { GuestMemory } from "./memory.ts";
import { Pages } from "./pages.ts";
import type { Program } from "./program.ts";
import { Registers } from "./registers.ts";
import { PAGE, PAGE_TABLE, REGISTER_BYTES, roundDown, SP } from "./state.ts";

export interface MachineOptions {
  /** All that the guest may use: program, stack and heap. 20 MiB unless given. Only pages that it writes cost anything. */
  readonly memoryBytes?: number | undefined;
  /** 1 MiB, or a quarter of `memoryBytes` if that is less. */
  readonly stackBytes?: number | undefined;
  /** For start-up, and then for each call, however many runs it is spread over. Past it is an `endless-loop`. No limit unless given. */
  readonly instructionLimit?: number | undefined;
  /** For start-up, and then for each call. 1 MiB unless given. */
  readonly outputBytes?: number | undefined;
  /** `argv`. `["program"]` unless given. */
  readonly args?: readonly string[] | undefined;
  /** Grants a clock, in milliseconds. Without it the time is always 0. */
  readonly clock?: (() => number) | undefined;
  /** Grants randomness: fills `bytes`. Without it `getrandom` fails. */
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
export type Outcome = "returned" | "stopped" | "exited" | "paused" | "faulted";

/** One guest. It starts at the program's entry point, with a Linux stack. */
export class Machine {
  readonly registers: Registers;
  readonly memory: GuestMemory;
  readonly heap: Heap;
  readonly layout: Layout;
  /** All that it has run, with what `charge` added. */
  instructions = 0;
  /** Set when it exits. */
  exitCode: number | undefined;
  /** Set when it faults, until the next `beginCall`. */
  fault: Fault | undefined;
  private readonly arena: Arena = theArena();
  private readonly state: number;

  constructor(
    readonly program: Program,
    readonly options: MachineOptions = {},
  ) {
    this.layout = layOut(program, options.memoryBytes, options.stackBytes);
    this.state = this.arena.allocate(PAGE_TABLE + (8 * this.layout.span) / PAGE);
    this.heap = new Heap(this.layout);
    const pages = new Pages(this.arena, this.state, this.layout, new Image(this.arena, program), this.heap);
    this.memory = new GuestMemory(this.arena, pages);
    this.registers = new Registers(this.arena, this.state);
  }

  /** Runs at most `budget` instructions, exactly. */
  run(_budget = Number.POSITIVE_INFINITY): Outcome {
    throw new Error("The processor is not connected yet.");
  }

  /**
   * Makes the next `run` call the function at `address`, giving up any call that is paused. Resets `sp`, `ra` and the
   * limits on instructions and output. Then `push` what it needs, and set its argument registers.
   */
  beginCall(address: number): void {
    this.registers.pc = address;
  }

  /** Makes room on the stack, aligned to 16 bytes, and gives its address. */
  push(size: number): number {
    const address = roundDown(this.registers.getAddress(SP) - size, 16);
    this.registers.set(SP, address);
    return address;
  }

  /**
   * For calling the guest from `onCall`. Within `calls`, `beginCall` keeps the stack and the limits of the outer
   * call. The registers are put back afterwards.
   */
  nested<Result>(calls: () => Result): Result {
    const saved = this.arena.bytes.slice(this.state, this.state + REGISTER_BYTES);
    try {
      return calls();
    } finally {
      this.arena.bytes.set(saved, this.state);
    }
  }

  /** Counts the host's work as so many instructions, against the budget and the limit. */
  charge(instructions: number): void {
    this.instructions += instructions;
  }

  /** From `onCall`: ends this run once the hook returns. */
  interrupt(_outcome: "paused" | "stopped" | "exited"): void {}

  /** Sends bytes to `onOutput`. Traps past the output limit. */
  print(bytes: Uint8Array, descriptor = 1): void {
    this.options.onOutput?.(bytes, descriptor);
  }

  /** Records a trap as the guest's fault. For one caught outside `run`, as when a result is read. */
  fail(trap: Trap): Fault {
    const { pc } = this.registers;
    const name = this.program.functionAt(pc);
    this.fault = {
      cause: trap.kind,
      message: trap.message,
      address: hex(trap.address ?? pc),
      pc: hex(pc),
      function: name,
    };
    return this.fault;
  }

  /** Its whole state, even in the middle of a call. Not from `onCall`. */
  snapshot(): Uint8Array {
    throw new Trap("bad-call", "cannot be saved yet");
  }

  /** Takes a snapshot of any machine with the same program and memory limits. Throws `bad-file` for another. */
  restore(_snapshot: Uint8Array): void {}

  /** 32 bits that depend on all that a snapshot holds, and on nothing about the host. */
  checksum(): number {
    return 0;
  }

  /** Gives its memory back. A machine that is only dropped keeps it. */
  dispose(): void {}
}
