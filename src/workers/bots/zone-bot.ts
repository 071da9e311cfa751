import { DEFAULT_ENTITY_LIMIT } from "../../shared/channel/limits.ts";
import type { Reading, Seat } from "../../shared/load/contract.ts";
import { messageText } from "../../shared/load/controls.ts";
import { Logbook } from "../../shared/load/logbook.ts";
import { Board, createBoard } from "../../shared/net-board.ts";
import type { NetNotice } from "../../shared/net-contract.ts";
import type { Triple } from "../../shared/vectors.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { checkMessageSize, FIRST_PLAYER_NUMBER, LAST_PLAYER_NUMBER } from "../../shared/zone-terms.ts";
import { ZoneClient } from "../net/core/zone-client.ts";
import { type Bot, botHost, linkOf, now } from "./bot.ts";

export class ZoneBot implements Bot {
  private readonly log = new Logbook(now());
  private readonly board = createBoard();
  private readonly client: ZoneClient;

  constructor(
    private readonly number: number,
    seat: Seat,
  ) {
    const { board } = this;
    board[Board.viewRadius] = seat.viewRadius ?? 0;
    this.client = new ZoneClient(
      botHost(() => this.noteState()),
      {
        ...linkOf("zone", seat),
        dialect: "auto",
        maxEntities: DEFAULT_ENTITY_LIMIT,
        expirySeconds: 2,
        keepRecords: false,
        board,
      },
      (notice) => this.hear(notice),
      {},
      { isUnread: true },
    );
  }

  read(): Reading {
    const { log, board } = this;
    log.noteWait(now());
    if (log.hasJoined) log.noteZone(0, this.client.roster.stats, now());
    // It has no camera, so its view follows its avatar.
    board.set(this.position() ?? [], Board.viewX);
    return log.take();
  }

  move(direction: Triple, buttons: number): void {
    const { pilot } = this.client;
    const number = FIRST_PLAYER_NUMBER + (this.number % (LAST_PLAYER_NUMBER - FIRST_PLAYER_NUMBER));
    if (!pilot.isPlaying) pilot.play({ number, position: [0, 0, 0] });
    this.board.set(direction, Board.moveX);
    this.board[Board.buttons] = buttons;
  }

  send(data: unknown): void {
    const bytes = new TextEncoder().encode(messageText(data));
    checkMessageSize(bytes);
    this.client.sendMessage(bytes);
  }

  position(): Triple | null {
    const { id } = this.client.pilot;
    return id === null ? null : (this.client.inspect(id)?.position ?? null);
  }

  takeMessages(): unknown[] {
    return this.log.takeMessages();
  }

  close(): void {
    this.client.close();
  }

  private noteState(): void {
    const freshAt = this.board[Board.freshAt]!;
    if (freshAt === 0) return;
    const time = now();
    this.log.join(time);
    this.log.notePoses(time, freshAt);
  }

  private hear(notice: NetNotice): void {
    if ("error" in notice && notice.error) this.log.error(unpackError(notice.error).message);
    if (notice.type === "status") this.log.noteLink(notice.status);
    else if (notice.type === "message") this.log.keepMessage(new TextDecoder().decode(notice.bytes));
  }
}
