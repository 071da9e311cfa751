import type { PoseWriter } from "../../../shared/channel/writer.ts";
import type { AgentBoard } from "../../../shared/nav/agent-board.ts";
import type { NavControl } from "../../../shared/nav/nav-contract.ts";
import type { NavReply, NavRequest } from "../../../shared/nav/nav-records.ts";
import type { Vec3 } from "../../../shared/vectors.ts";

/** All that the core needs from the outside world. Given the same inputs in the same order, it does the same. */
export interface NavHost {
  // Inputs.
  /** Milliseconds on the page's clock. */
  now(): number;
  /** A core calls this once. The host then delivers the page's calls to `receive`, between turns. */
  listen(receive: (method: keyof NavControl, parameters: unknown[]) => unknown): void;
  takeRequest(): NavRequest | undefined;
  /** False while the page is behind with its replies. */
  hasRoom(): boolean;
  /** False, leaving `out` alone, if the physics worker has not said. */
  readFeet(team: number, out: Vec3): boolean;

  // Outputs.
  /** The reply's arrays are good only during the call. */
  send(reply: NavReply): void;
  writeVelocity(team: number, velocity: Vec3): void;
  boardOf(team: number): Pick<AgentBoard, "write">;
  /** A restored crowd is given the writer that it had, if that is still there. */
  openChannel(team: number, maxAgents: number): PoseWriter;
}
