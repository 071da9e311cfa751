// `skein3d/load`: the types of a scenario module for `skein load`.

export type { PlayerIdentity, PlayerSeat, Scenario, Stage, VirtualPlayer } from "./scenario.ts";
