// What the page and the lanterns' worker agree on.

/** The two classes of the channel. */
export const [LANTERN, TURTLE] = [0, 1];
/** Their ids count from 0, and the turtles' follow. */
export const LANTERN_COUNT = 60;

export interface Gait {
  /** The height that it makes for. Without one, it keeps its own. */
  height?: number;
  /** Across, in metres a second. */
  speed: number;
  glow: number;
}

/** How a lantern swims during each action of its domain. */
export const GAITS = {
  sink: { height: 2.5, speed: 0.6, glow: 0.9 },
  rise: { height: 14, speed: 0.6, glow: 1.3 },
  graze: { height: 2.2, speed: 0.4, glow: 1 },
  trawl: { height: 14, speed: 1.8, glow: 1 },
  digest: { speed: 0.2, glow: 1.4 },
  flash: { speed: 0.2, glow: 5 },
  drift: { height: 8, speed: 1, glow: 1 },
  dart: { height: 7, speed: 7, glow: 0.6 },
  lie_dark: { speed: 0.1, glow: 0.25 },
} satisfies Record<string, Gait>;

export type Action = keyof typeof GAITS;

export interface Bodies {
  swim(lantern: number, action: Action): void;
  /** Eats the patch of floor below it. False if that is bare. */
  eat(lantern: number): boolean;
  /** Those that a turtle has come close to since the last call. */
  takeStartled(): number[];
}
