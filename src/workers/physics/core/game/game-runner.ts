import { stringify, unflatten } from "devalue";
import { reasonOf, SkeinError } from "../../../../shared/errors.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { fromUtf8, joinParts, splitParts, toUtf8 } from "../../../../shared/parts.ts";
import { settleWorld } from "../../../../shared/physics/checked-world.ts";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import {
  defineSimulation,
  type Game,
  type GameInput,
  type SimulationModule,
} from "../../../../shared/simulation/module.ts";
import { SeededRandom } from "../../../../shared/simulation/random.ts";
import {
  type Difference,
  type Identity,
  JOIN,
  LEAVE,
  type RawInput,
  STEPS_PER_CHECK,
} from "../../../../shared/simulation/terms.ts";
import { Span } from "../../../../shared/trace/tracer.ts";
import { hashWord } from "../hash.ts";
import { isTrap } from "../run-command.ts";
import type { WorldCore } from "../world-core.ts";
import { checkSavedGame, type SavedGame } from "./check-saved-game.ts";
import { firstDifference, Ledger } from "./ledger.ts";
import { ModuleWorld } from "./module-world.ts";
import { probe } from "./probe.ts";
import { StateHasher } from "./state-hash.ts";

/** A state of more values than this is hashed only at checks. */
const SMALL_STATE = 2000;
const MODULE_STEP = new Span("module step");

interface GameListener {
  /** From the module's `emit`, as JSON. */
  onMessage(text: string): void;
  /** The module threw. It does so on every peer alike, so the game goes on. */
  onFault(error: SkeinError): void;
  /** Only with `selfCheck`: a step gave two results. */
  onUnstable(difference: Difference): void;
}

/** A module and its world, stepped by whoever has the inputs. It knows nothing of time. */
export class GameRunner {
  readonly world: ModuleWorld;
  readonly core: WorldCore;
  readonly ledger: Ledger;
  readonly identity: Identity;
  /** Runs each step twice from a snapshot. */
  selfCheck = false;

  private readonly random = new SeededRandom();
  private readonly hasher = new StateHasher();
  private readonly game: Game<unknown> & { players: readonly number[] };
  private readonly blank: Uint8Array;
  private isRehearsing = false;

  constructor(
    private readonly module: SimulationModule,
    engine: PhysicsEngine,
    private readonly listener: GameListener,
  ) {
    const { id, version, world } = defineSimulation(module);
    this.identity = { id, version, engine: engine.name, probe: probe(engine) };
    this.world = new ModuleWorld(engine, settleWorld(world));
    this.core = this.world.runner.core;
    this.ledger = new Ledger(this.core.bodies);
    const emit = (message: unknown) => {
      const text = JSON.stringify(message) ?? "null";
      if (!this.isRehearsing) listener.onMessage(text);
    };
    this.game = { state: undefined, random: this.random, players: [], emit };
    this.blank = this.snapshot();
  }

  get steps(): number {
    return this.core.steps;
  }

  get state(): unknown {
    return this.game.state;
  }

  get players(): readonly number[] {
    return this.game.players;
  }

  /** Starts again from step 0. */
  setUp(seed: number): void {
    this.restore(this.blank);
    this.random.seed(seed);
    try {
      this.game.state = this.module.setup(this.world, this.game);
    } catch (thrown) {
      throw this.fault("setup", thrown);
    }
    this.hasher.hash(this.game.state);
  }

  /** One step. At a check, it returns the checksum. */
  advance(inputs: readonly RawInput[]): number | undefined {
    const rehearsal = this.selfCheck ? this.rehearse(inputs) : undefined;
    const traced = this.ledger.openTrace.length;
    this.step(inputs);
    const difference = rehearsal && firstDifference(rehearsal, this.ledger.openTrace.subarray(traced));
    if (difference) this.listener.onUnstable(difference);
    return this.steps % STEPS_PER_CHECK === 0 ? this.ledger.closeCheck(this.steps) : undefined;
  }

  snapshot(): Uint8Array {
    let text: string;
    try {
      text = stringify(this.save());
    } catch (cause) {
      this.hasher.hash(this.game.state);
      throw this.fault("state", cause);
    }
    return joinParts([toUtf8(text), this.core.solver.snapshot()]);
  }

  /** Throws `bad-file` for a damaged one, and then nothing has changed. */
  restore(snapshot: Uint8Array): void {
    let saved: SavedGame;
    try {
      const [text, engineSnapshot] = splitParts(snapshot, 2) as [Uint8Array, Uint8Array];
      saved = checkSavedGame(unflatten(parseJson(fromUtf8(text))));
      this.core.restore(saved.core, engineSnapshot);
    } catch (cause) {
      const problem = `The snapshot is damaged: ${reasonOf(cause).slice(0, 200)}.`;
      throw new SkeinError("bad-file", problem, "Take it again.", { cause });
    }
    this.world.handles.state = saved.handles;
    this.ledger.restore(saved.totals);
    this.random.words = saved.random;
    this.hasher.size = saved.stateSize;
    this.game.players = saved.players;
    this.game.state = saved.state;
  }

  private save(): SavedGame {
    return {
      core: this.core.save(),
      handles: this.world.handles.state,
      totals: this.ledger.totals,
      random: this.random.words,
      stateSize: this.hasher.size,
      players: this.game.players,
      state: this.game.state,
    };
  }

  /** Takes the step, goes back to before it, and returns its trace. */
  private rehearse(inputs: readonly RawInput[]): Int32Array {
    const before = this.snapshot();
    const traced = this.ledger.openTrace.length;
    this.isRehearsing = true;
    this.step(inputs);
    this.isRehearsing = false;
    const trace = this.ledger.openTrace.slice(traced);
    this.restore(before);
    this.ledger.reopenTrace(traced);
    return trace;
  }

  private step(raw: readonly RawInput[]): void {
    const { core, game, hasher } = this;
    const inputs = raw.map((input) => this.read(input));
    core.collisions.age();
    MODULE_STEP.begin();
    try {
      this.module.step(this.world, inputs, game);
    } catch (thrown) {
      this.survive(this.fault("step", thrown));
    }
    MODULE_STEP.end();
    // The touches that the module has just ended, by removing bodies, are for its next step.
    core.collisions.forgetOld();
    core.step();

    let hash = 0;
    try {
      const isDue = hasher.size <= SMALL_STATE || this.steps % STEPS_PER_CHECK === 0;
      if (isDue) hash = hasher.hash(game.state);
    } catch (error) {
      this.survive(this.fault("state", error));
    }
    this.ledger.record(this.steps, this.random.words.reduce(hashWord, hash));
  }

  private read([player, text]: RawInput): GameInput {
    if (text !== JOIN && text !== LEAVE) return { type: "input", player, data: parseInput(text) };
    const others = this.game.players.filter((other) => other !== player);
    this.game.players = text === JOIN ? [...others, player] : others;
    return { type: text, player };
  }

  private survive(error: SkeinError): void {
    if (isTrap(error)) throw error;
    if (!this.isRehearsing) this.listener.onFault(error);
  }

  private fault(where: string, cause: unknown): SkeinError {
    if (cause instanceof SkeinError && cause.code === "simulation-failed") return cause;
    return new SkeinError(
      "simulation-failed",
      `The ${where} of "${this.identity.id}" failed at step ${this.steps}: ${reasonOf(cause)}.`,
      cause instanceof SkeinError ? cause.fix : "Correct the module; the error's cause has the stack.",
      { cause },
    );
  }
}

/** A snapshot cannot hold a `__proto__` key, so one that a module kept would let no one join. */
function parseInput(text: string): unknown {
  return JSON.parse(text, (key, value) => (key === "__proto__" ? undefined : value));
}
