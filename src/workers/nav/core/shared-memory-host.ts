import { captured, emitted } from "../../../shared/capture/tap.ts";
import { PoseWriter } from "../../../shared/channel/writer.ts";
import { AgentBoard } from "../../../shared/nav/agent-board.ts";
import type { NavControl, NavNotice, NavSettings, TeamBuffers } from "../../../shared/nav/nav-contract.ts";
import { type NavReply, type NavRequest, replyCodec, requestCodec } from "../../../shared/nav/nav-records.ts";
import { WordRing } from "../../../shared/nav/word-ring.ts";
import { SteeringCells } from "../../../shared/steering.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import type { NavHost } from "./host.ts";

/** The host of a core that serves a page. It outlasts a core that is saved and restored. */
export class SharedMemoryHost implements NavHost {
  readonly requests: WordRing;
  readonly replies: WordRing;
  /** By team. */
  readonly buffers = new Map<number, TeamBuffers>();
  private readonly teams = new Map<number, { board: AgentBoard; cells: SteeringCells | undefined }>();
  private readonly writers = new Map<number, PoseWriter>();
  private receive!: Parameters<NavHost["listen"]>[0];

  constructor(
    readonly settings: NavSettings,
    readonly now: () => number,
    private readonly notify: (notice: NavNotice) => void,
  ) {
    this.requests = new WordRing(settings.requests);
    this.replies = new WordRing(settings.replies);
  }

  share(team: number, { board, steering }: TeamBuffers): void {
    this.buffers.set(team, { board, steering });
    this.teams.set(team, { board: new AgentBoard(board), cells: steering && new SteeringCells(steering) });
  }

  deliver(method: keyof NavControl, parameters: unknown[]): unknown {
    const result = this.receive(method, parameters);
    if (method === "removeTeam")
      for (const byTeam of [this.buffers, this.teams, this.writers]) byTeam.delete(parameters[0] as number);
    return result;
  }

  listen(receive: typeof this.receive): void {
    this.receive = receive;
  }

  takeRequest(): NavRequest | undefined {
    const words = captured(this.requests.read());
    return words && requestCodec.decode(words);
  }

  /** Answers wait for room. Events cannot, so they have the other half of the ring. */
  hasRoom(): boolean {
    return captured(this.replies.backlog < this.replies.capacity / 2);
  }

  send(reply: NavReply): void {
    const words = replyCodec.encode(reply);
    emitted(words);
    this.replies.write(words);
  }

  readFeet(team: number, out: Vec3): boolean {
    return this.teams.get(team)!.cells!.feet.read(out);
  }

  writeVelocity(team: number, velocity: Vec3): void {
    emitted(velocity);
    this.teams.get(team)!.cells!.velocity.write(velocity);
  }

  boardOf(team: number): AgentBoard {
    return this.teams.get(team)!.board;
  }

  openChannel(team: number, maxEntities: number): PoseWriter {
    const writer =
      this.writers.get(team) ??
      new PoseWriter({ maxEntities, announce: (buffer) => this.notify({ team, buffer }) });
    this.writers.set(team, writer);
    return writer;
  }
}
