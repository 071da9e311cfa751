export type PlayerKind = "tab" | "bot";

/** The counts change evenly from those before, over this many seconds. One that is left out stays as it was. */
export interface Stage {
  seconds: number;
  tabs?: number;
  bots?: number;
}

/** Which virtual player this is. */
export interface PlayerIdentity {
  /** From 0, in order of starting, over tabs and bots together. It is never used again. */
  readonly index: number;
  readonly kind: PlayerKind;
}

/** What is left out comes from the command line. */
export interface PlayerSeat {
  /** A zone's or a relay's address; for a tab of your own page, the page's. */
  url?: string;
  token?: string;
  certHash?: string;
  /** At a relay. */
  room?: string;
  /** In a packed zone: metres around the player. */
  viewRadius?: number;
}

/** Once the player has left, every call rejects, which ends the script quietly. */
export interface VirtualPlayer extends PlayerIdentity {
  sleep(seconds: number): Promise<void>;
  /** Gives the player an avatar in its zone, and holds this direction. Each axis is from -1 to 1. */
  move(direction: [x: number, y: number, z: number], buttons?: number): Promise<void>;
  /** Of the avatar. Null until there is one. */
  position(): Promise<[x: number, y: number, z: number] | null>;
  /** To a zone, a message: text as it is, and anything else as JSON. To a lockstep game, an input. */
  send(data: unknown): Promise<void>;
  /** Since the last call, up to the newest 256: a zone's as text, or what the simulation emitted. */
  messages(): Promise<unknown[]>;
  /** Tabs only: runs the function in the page. Its argument and result travel as JSON. */
  evaluate<Result, Argument = undefined>(
    action: (argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Awaited<Result>>;
  /** Tabs only: holds a key, named by its `code`, such as `KeyW` or `Space`. */
  press(code: string, seconds?: number): Promise<void>;
  /** Tabs only: from 0 to 1 across and down the window. */
  click(x: number, y: number): Promise<void>;
}

/** A scenario module's default export. All of it runs in the command's own Node process. */
export interface Scenario {
  stages?: Stage[];
  thresholds?: string[];
  player?(player: PlayerIdentity): PlayerSeat | undefined | Promise<PlayerSeat | undefined>;
  /** Runs once for each player, when it has joined. If it throws, that player has failed. */
  script?(player: VirtualPlayer): void | Promise<void>;
}
