import { checkInteger, SkeinError } from "../../../../shared/errors.ts";
import type {
  GuestFault,
  GuestNode,
  GuestProperties,
  GuestSettings,
  GuestValue,
} from "../../../../shared/guests/terms.ts";
import { randomAt } from "../../../../shared/random.ts";
import { count, didYouMean, quote } from "../../../../shared/wording.ts";
import { Machine, type MachineOptions, type Program, Trap } from "../riscv/index.ts";
import { MOST_PASSED, type Parameter, parseParameters, passArguments } from "./arguments.ts";
import type { Host, Registered } from "./calls/host.ts";
import { FIRST_HOST_CALL, HOST_CALLS } from "./calls/index.ts";
import { toHost, toVariant } from "./convert.ts";
import { Exchange } from "./exchange.ts";
import { assignAll, type Grants, Objects, restingNode } from "./objects.ts";
import { textOutput } from "./output.ts";
import { checksumIn, type Work } from "./saved.ts";
import { type GuestParts, restoreSnapshot, takeSnapshot } from "./snapshots.ts";
import { badCall, OBJECT, type Variant } from "./variant.ts";

export interface GuestOptions extends GuestSettings, Grants {
  /** Grants a clock, in milliseconds. Without it the time is always 0. */
  clock?: (() => number) | undefined;
  onOutput?: ((text: string, isError: boolean) => void) | undefined;
  /** For tests and benchmarks: how often code is interpreted before it is translated. */
  translateAfter?: number | undefined;
}

interface Callee {
  readonly address: number;
  readonly parameters: readonly Parameter[];
}

/** Nil would be passed as a pointer, which a function that declares a node would take for one. */
const NO_OBJECT = { type: OBJECT, id: 0 };
const START_UP: Work = { call: undefined, result: 0 };

/** One running copy of a program. Its start-up is its first work, which `run` or the first `call` does. */
export class Guest {
  /** Its properties. Change them with `set`. */
  readonly node: GuestNode = restingNode();
  /** Of the last call that finished. */
  result: GuestValue = null;
  /** Once set, the guest runs no more, unless it is restored. */
  fault: GuestFault | null = null;
  private readonly machine: Machine;
  private readonly exchange: Exchange;
  private readonly host: Host;
  private readonly callees = new Map<string, Callee>();
  private work: Work | undefined = START_UP;
  private draws = 0;
  private refusal: SkeinError | undefined;

  constructor(
    private readonly program: Program,
    private readonly options: GuestOptions = {},
  ) {
    const { seed, maxInstructions = 1e9, maxOutputBytes = 2 ** 16, onOutput } = options;
    if (seed !== undefined) checkInteger("seed", seed, 0, 2 ** 32 - 1);
    this.machine = newMachine(program, {
      ...options,
      maxInstructions: checkInteger("maxInstructions", maxInstructions, 1, Number.MAX_SAFE_INTEGER),
      maxOutputBytes: checkInteger("maxOutputBytes", maxOutputBytes, 0, 2 ** 28),
      random: seed === undefined ? undefined : (bytes) => bytes.set(bytes.map(() => 256 * this.random())),
      onOutput: onOutput && textOutput(onOutput),
      onCall: (number) => this.answer(number),
    });
    this.exchange = new Exchange(this.machine);
    const objects = new Objects(this.exchange, this.node, options);
    this.host = { objects, registered: new Map<string, Registered>(), random: () => this.random() };
    try {
      this.set(options.properties ?? {});
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** All that it has run. */
  get instructions(): number {
    return this.machine.instructions;
  }

  /** With the host's work for it. */
  get spent(): number {
    return this.machine.spent;
  }

  /** What it last gave to `exit`. Its functions can still be called. */
  get exitCode(): number | null {
    return this.machine.exitCode ?? null;
  }

  /** Whether its start-up, or a call, is not finished. */
  get isBusy(): boolean {
    return this.work !== undefined;
  }

  /** Whether it has a function of that name. Those that it registers are known once it has started. */
  has(name: string): boolean {
    return this.find(name) !== undefined;
  }

  /** Finishes any work in hand, then runs a function to its end. Throws `guest-faulted`. */
  call(name: string, ...values: GuestValue[]): GuestValue {
    if (this.work) this.run();
    this.begin(name, ...values);
    this.run();
    return this.result;
  }

  /** Makes a call the work that `run` does. */
  begin(name: string, ...values: GuestValue[]): void {
    const callee = this.calleeFor(name);
    const { parameters } = callee;
    if (values.length < parameters.length || values.length > MOST_PASSED) {
      const takes =
        values.length > MOST_PASSED
          ? `at most ${MOST_PASSED} arguments`
          : count(parameters.length, "argument");
      throw new SkeinError(
        "bad-argument",
        `${name} takes ${takes}, and was given ${values.length}.`,
        "Give as many.",
      );
    }
    this.forHost(() =>
      this.enter(
        name,
        callee,
        values.map((value, index) => {
          const type = parameters[index]?.type;
          return toVariant(value, this.host.objects, type) ?? (type === OBJECT ? NO_OBJECT : null);
        }),
      ),
    );
  }

  /** A step's length is a float, whatever the function declares. */
  beginStep(name: string, seconds: number): void {
    this.forHost(() => this.enter(name, this.calleeFor(name), [seconds]));
  }

  stop(fault: GuestFault): void {
    this.fault = fault;
    this.work = undefined;
  }

  /** Works for about `budget` instructions. Returns whether the work is done. Throws `guest-faulted`. */
  run(budget = Number.POSITIVE_INFINITY): boolean {
    this.checkAlive();
    const { work, machine } = this;
    if (!work) return true;
    this.refusal = BUSY;
    try {
      const outcome = machine.run(Math.max(1, Math.floor(budget) || 1));
      if (outcome === "paused") return false;
      if (outcome !== "faulted") this.finish(work, outcome === "stopped");
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      machine.fail(error);
    } finally {
      this.refusal = undefined;
    }
    this.work = undefined;
    if (machine.fault) this.stop(faultDuring(work.call, machine.fault));
    this.checkAlive();
    return true;
  }

  /** Changes properties of its node, or adds them. */
  set(properties: GuestProperties): void {
    const { objects } = this.host;
    const adopt = ([name, value]: [string, GuestValue]) => objects.adopt(name, value);
    assignAll(
      this.node,
      this.forHost(() => Object.entries(properties).map(adopt)),
    );
  }

  /** Its whole state, even in the middle of a call. What it was granted is not part of that. Throws `guest-faulted`. */
  snapshot(): Uint8Array {
    this.checkAlive();
    const { work, draws } = this;
    try {
      return takeSnapshot(this.parts, { work, draws });
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      const fault = faultDuring(work?.call, this.machine.fail(error));
      this.stop(fault);
      throw stoppedBy(fault);
    }
  }

  /** Takes a snapshot of any guest with the same program and memory limits. If it throws, nothing has changed. */
  restore(snapshot: Uint8Array): void {
    if (this.refusal) throw this.refusal;
    ({ work: this.work, draws: this.draws } = restoreSnapshot(this.parts, snapshot));
    this.callees.clear();
    this.fault = null;
  }

  /** 32 bits that depend on all that a snapshot holds, and on nothing about the host. */
  checksum(): number {
    return checksumIn(this.snapshot());
  }

  /** Gives its memory back. A guest that is only dropped keeps it. */
  dispose(): void {
    if (this.refusal === BUSY) throw BUSY;
    if (!this.refusal) this.machine.dispose();
    this.refusal = new SkeinError("disposed", "This guest was disposed.", "Spawn another.");
  }

  private get parts(): GuestParts {
    return { machine: this.machine, handles: this.exchange.handles, host: this.host, node: this.node };
  }

  private calleeFor(name: string): Callee {
    this.checkAlive();
    if (this.work)
      throw new SkeinError("bad-argument", "The guest has work in hand.", "Run it until that is done.");
    return this.find(name) ?? this.refuseName(name);
  }

  private enter(name: string, { address, parameters }: Callee, values: Variant[]): void {
    const isBoxed = (index: number) => this.options.boxed === true || parameters[index]?.isBoxed === true;
    this.machine.beginCall(address);
    this.exchange.handles.scoped = [];
    this.work = { call: name, result: passArguments(this.exchange, values, isBoxed) };
  }

  private answer(number: number): boolean {
    if (number < FIRST_HOST_CALL) return false;
    const call = HOST_CALLS[number];
    if (!call) throw badCall(`made call ${number}, which does not exist`);
    call(this.exchange, this.host);
    this.exchange.handles.settle();
    return true;
  }

  private finish({ call, result }: Work, hasStopped: boolean): void {
    const { exchange } = this;
    if (call !== undefined) this.result = toHost(exchange.read(result), this.host.objects);
    else if (hasStopped) this.machine.keepStack();
    exchange.handles.isStarting = false;
    exchange.handles.scoped = [];
    exchange.handles.settle();
  }

  private find(name: string): Callee | undefined {
    let callee = this.callees.get(name);
    if (callee) return callee;
    const [registered, symbol] = [this.host.registered.get(name), this.program.symbols.get(name)];
    if (registered)
      callee = { address: registered.address, parameters: parseParameters(registered.parameters) };
    else if (symbol?.isFunction) callee = { address: symbol.address, parameters: [] };
    if (callee && !this.exchange.handles.isStarting) this.callees.set(name, callee);
    return callee;
  }

  private refuseName(name: string): never {
    const symbols = [...this.program.symbols.values()].filter(
      ({ isFunction, isGlobal }) => isFunction && isGlobal,
    );
    // The names are the guest's, and the message may go to a terminal.
    const names = [...this.host.registered.keys(), ...symbols.map((symbol) => symbol.name)].filter(
      (each) => !/\p{Cc}/u.test(each),
    );
    const fix =
      names.length > 0 ? didYouMean(String(name), names) : "It registers none, and its file has no symbols.";
    throw new SkeinError("bad-argument", `The guest has no function ${quote(name)}.`, fix);
  }

  private random(): number {
    const { seed } = this.options;
    if (seed === undefined) throw badCall("asked for a random number, and was given no seed");
    return randomAt(seed, this.draws++, 0);
  }

  /** A value that the host gives is the host's mistake, and no fault of the guest's. */
  private forHost<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      throw new SkeinError("bad-argument", `With these values the guest ${error.problem}.`, "Give others.");
    } finally {
      this.exchange.handles.endExchange();
    }
  }

  private checkAlive(): void {
    if (this.refusal) throw this.refusal;
    if (this.fault) throw stoppedBy(this.fault);
  }
}

const BUSY = new SkeinError(
  "bad-argument",
  "A guest was used from within its own call.",
  "Do that after it returns.",
);

function newMachine(program: Program, options: MachineOptions): Machine {
  try {
    return new Machine(program, options);
  } catch (error) {
    if (!(error instanceof Trap)) throw error;
    const fix =
      error.kind === "out-of-memory"
        ? "Remove some, or lower their memory limits."
        : "Give it a larger stack.";
    throw new SkeinError("guest-faulted", error.message, fix);
  }
}

function stoppedBy({ message }: GuestFault): SkeinError {
  return new SkeinError("guest-faulted", message, "It stays stopped until it is restored.");
}

function faultDuring(call: string | undefined, fault: GuestFault): GuestFault {
  const isNamed = call === undefined || call === fault.function;
  return {
    ...fault,
    call,
    message: isNamed ? fault.message : fault.message.replace(/\.$/, `, during ${call}.`),
  };
}
