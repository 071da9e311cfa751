// The script worker's service for guests: it steps them, gives long work turns, and writes their poses.

import { KIND_COUNT } from "../../../../shared/channel/record.ts";
import { repeat } from "../../../../shared/channel/repeat.ts";
import { PoseWriter } from "../../../../shared/channel/writer.ts";
import { checkInteger, SkeinError } from "../../../../shared/errors.ts";
import {
  type GuestNews,
  type GuestRequest,
  MOST_GUESTS,
  SANDBOX,
  type SandboxApi,
  type SandboxNotice,
  type SpawnOptions,
} from "../../../../shared/guests/contract.ts";
import type { GuestNode, GuestProperties, HostFunction } from "../../../../shared/guests/terms.ts";
import { Span } from "../../../../shared/trace/tracer.ts";
import { didYouMean, quote } from "../../../../shared/wording.ts";
import { Program } from "../riscv/index.ts";
import type { Service, ServiceHost } from "../service.ts";
import { Guest } from "./guest.ts";
import { assignAll, type GrantedObject } from "./objects.ts";
import { Resident, type SavedResident } from "./resident.ts";
import { Turns } from "./turns.ts";

/** For `serveGuests`. */
export interface SandboxOptions {
  /** What guests can be granted by name. Each runs in the worker, and answers at once. */
  functions?: Readonly<Record<string, HostFunction>>;
}

/** A step that takes more is finished in turns, so that one guest cannot hold up the others. */
const STEP_BUDGET = 20_000;
const STEPPING = new Span("step guests");

interface Entry {
  readonly resident: Resident;
  readonly slot: number;
  readonly program: number;
  readonly options: SpawnOptions;
}

interface SavedSandbox {
  stepSeconds: number | undefined;
  programs: [number, Uint8Array, string][];
  objects: [string, GuestProperties][];
  guests: [id: number, program: number, options: SpawnOptions, resident: SavedResident][];
}

/** For `serveScripts`. */
export function sandbox({ functions = {} }: SandboxOptions = {}): Service {
  // The page goes on reading the same channel when a capture starts the service afresh.
  let writer: PoseWriter | undefined;
  return {
    name: SANDBOX,
    start(host, saved) {
      const openWriter = () =>
        (writer ??= new PoseWriter({
          maxEntities: MOST_GUESTS,
          announce: host.notify,
        }));
      const running = new Sandbox(host, functions, openWriter);
      if (saved) running.load(saved as SavedSandbox);
      return { calls: running.calls, save: () => running.save() };
    },
  };
}

class Sandbox {
  private readonly programs = new Map<number, { program: Program; bytes: Uint8Array; name: string }>();
  private readonly entries = new Map<number, Entry>();
  private readonly objects = new Map<string, GuestProperties>();
  private readonly named = new Map<string, GuestNode>();
  private readonly turns = new Turns(() => this.flush());
  private news: GuestNews[] = [];
  private stepSeconds: number | undefined;
  private stopStepping: (() => void) | undefined;

  constructor(
    private readonly host: ServiceHost<SandboxNotice>,
    private readonly functions: Readonly<Record<string, HostFunction>>,
    private readonly writer: () => PoseWriter,
  ) {}

  readonly calls: SandboxApi = {
    openSandbox: (stepSeconds) => {
      this.stepSeconds = stepSeconds;
      this.writer();
    },
    loadProgram: (number, bytes, name) => {
      this.programs.set(number, { program: new Program(bytes, name), bytes, name });
    },
    unloadProgram: (number) => {
      for (const [id, { program }] of this.entries) if (program === number) this.remove(id);
      this.programs.delete(number);
    },
    spawnGuest: (id, program, options) => void this.spawn(id, program, options),
    askGuest: (id, ticket, request: GuestRequest) => {
      this.entry(id).resident.ask(ticket, request);
      this.wake(this.entry(id).resident);
    },
    readGuest: (id) => this.entry(id).resident.guest.node,
    changeGuest: (id, properties) => this.entry(id).resident.guest.set(properties),
    restoreGuest: (id, snapshot) => {
      this.entry(id).resident.restore(snapshot);
      this.wake(this.entry(id).resident);
    },
    removeGuest: (id) => this.remove(id),
    setObject: (name, properties) => {
      if (this.named.has(name)) throw nameInUse(name);
      if (properties === null) return void this.objects.delete(name);
      this.objects.set(name, this.objects.get(name) ?? {});
      assignAll(this.objects.get(name)!, Object.entries(properties));
    },
    readObject: (name) => this.objectNamed(name),
  };

  save(): SavedSandbox {
    this.stopStepping?.();
    const saved: SavedSandbox = {
      stepSeconds: this.stepSeconds,
      programs: [...this.programs].map(([number, { bytes, name }]) => [number, bytes, name]),
      objects: [...this.objects],
      guests: [...this.entries].map(([id, { program, options, resident }]) => [
        id,
        program,
        options,
        resident.save(),
      ]),
    };
    for (const id of this.entries.keys()) this.remove(id);
    this.writer().commit();
    this.flush();
    return saved;
  }

  load({ stepSeconds, programs, objects, guests }: SavedSandbox): void {
    this.stepSeconds = stepSeconds;
    for (const program of programs) this.calls.loadProgram(...program);
    for (const [name, properties] of objects) this.calls.setObject(name, properties);
    for (const [id, program, options, saved] of guests) {
      const { resident } = this.spawn(id, program, options);
      resident.load(saved);
      this.wake(resident);
    }
  }

  private spawn(id: number, program: number, options: SpawnOptions): Entry {
    const { name, sees = [], controls = [] } = options;
    const kind = checkInteger("The entity class", options.class ?? 0, 0, KIND_COUNT - 1);
    if (this.entries.size === MOST_GUESTS)
      throw new SkeinError("entity-limit", `A worker holds at most ${MOST_GUESTS} guests.`, "Open another.");
    if (name !== undefined && this.objectNamed(name)) throw nameInUse(name);
    const grant = (object: string) => [object, this.grant(object, controls.includes(object))];
    const guest = new Guest(this.programs.get(program)!.program, {
      ...options,
      objects: Object.fromEntries([...sees, ...controls].map(grant)),
      functions: Object.fromEntries(
        (options.functions ?? []).map((each) => [each, this.functionNamed(each)]),
      ),
      clock: options.clock ? this.host.now : undefined,
      onOutput: (text, isError) => this.print(id, text, isError),
      onMessage: (name, values) => this.news.push({ kind: "message", id, name, values }),
    });
    const resident = new Resident(id, guest, (news) => this.news.push(news));
    const writer = this.writer();
    writer.setTime(this.host.now());
    const entry: Entry = { resident, slot: writer.spawn(id, kind), program, options };
    this.entries.set(id, entry);
    if (name !== undefined) this.named.set(name, guest.node);
    this.stopStepping ??= repeat(this.host, writer, this.stepSeconds!, this.step);
    return entry;
  }

  private remove(id: number): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    this.entries.delete(id);
    this.turns.waiting.delete(entry.resident);
    if (entry.options.name !== undefined) this.named.delete(entry.options.name);
    this.writer().remove(entry.slot);
    entry.resident.guest.dispose();
  }

  private readonly step = (): void => {
    const writer = this.writer();
    STEPPING.begin();
    for (const { resident } of this.entries.values())
      if (resident.step(this.stepSeconds!, STEP_BUDGET)) this.wake(resident);
    // Afterwards, since one guest may move another.
    for (const { resident, slot } of this.entries.values()) {
      const { position, quaternion, scale, color, data } = resident.guest.node;
      const row = writer.edit(slot);
      row.setPosition(position);
      row.setRotation(quaternion);
      row.setScale(scale);
      row.setColor((byteOf(color.r) << 16) | (byteOf(color.g) << 8) | byteOf(color.b));
      row.setData(data);
    }
    this.flush();
    STEPPING.end();
  };

  private wake(resident: Resident): void {
    this.turns.waiting.add(resident);
    this.host.wake(this.turns);
  }

  private print(id: number, text: string, isError: boolean): void {
    const last = this.news.at(-1);
    if (last?.kind === "output" && last.id === id && last.isError === isError) last.text += text;
    else this.news.push({ kind: "output", id, text, isError });
  }

  private flush(): void {
    if (this.news.length === 0) return;
    this.host.notify(this.news);
    this.news = [];
  }

  /** It is looked up at each use, so it may come later, or go. */
  private grant(name: string, writable: boolean): GrantedObject {
    const find = () => this.objectNamed(name);
    return {
      get properties() {
        return find();
      },
      writable,
    };
  }

  private objectNamed(name: string): GuestProperties | undefined {
    return this.named.get(name) ?? this.objects.get(name);
  }

  private functionNamed(name: string): HostFunction {
    if (Object.hasOwn(this.functions, name)) return this.functions[name]!;
    const names = Object.keys(this.functions);
    const fix =
      names.length > 0
        ? didYouMean(name, names)
        : "Give it to serveGuests({ functions }) in a worker of your own.";
    throw new SkeinError("bad-argument", `The worker has no function ${quote(name)} to grant.`, fix);
  }

  private entry(id: number): Entry {
    const entry = this.entries.get(id);
    if (entry) return entry;
    throw new SkeinError("disposed", "This guest was removed.", "Spawn another.");
  }
}

const byteOf = (share: number) => Math.round(255 * Math.min(1, Math.max(0, share)));
const nameInUse = (name: string) =>
  new SkeinError("bad-argument", `The name ${quote(name)} is in use.`, "Choose another.");
