import { type Object3D, Quaternion, Vector3 } from "three/webgpu";
import { Board, PART_WORDS } from "../../shared/net-board.ts";
import type { Player } from "../net/player.ts";
import type { Zone } from "../net/zone.ts";
import { Pose } from "../poses/pose.ts";

const pose = new Pose();
const position = new Vector3();
const rotation = new Quaternion();
const scale = new Vector3();

/** A VR user as a zone's player: the rig goes where the avatar goes, and the head and hands go out as input. */
export class Presence {
  /** Where the avatar was on the last frame, in the world. */
  private readonly anchor = new Vector3();
  private isAnchored = false;
  private readonly joined: Player | undefined;

  constructor(
    private readonly zone: Zone,
    private readonly rig: Object3D,
    private readonly origin: Readonly<Vector3>,
  ) {
    this.joined =
      zone.player === undefined ? zone.play({ position: rig.position.clone().add(origin) }) : undefined;
  }

  followAvatar(): void {
    const { zone, rig, anchor } = this;
    const id = zone.player?.id ?? null;
    if (id === null || zone.pose(id, pose) === null) {
      this.isAnchored = false;
      return;
    }
    if (this.isAnchored) rig.position.sub(anchor).add(pose.position);
    else rig.position.subVectors(pose.position, this.origin);
    anchor.copy(pose.position);
    this.isAnchored = true;
  }

  /** `parts` are the head and the hands, whose world matrices are up to date. */
  report(parts: readonly Object3D[]): void {
    const { board } = this.zone;
    for (let index = 0; index < parts.length; index++) {
      const at = Board.tracking + PART_WORDS * index;
      parts[index]!.matrixWorld.decompose(position, rotation, scale);
      if (!parts[index]!.visible) rotation.set(0, 0, 0, 0);
      position.add(this.origin).sub(this.anchor).toArray(board, at);
      rotation.toArray(board, at + 3);
    }
    board[Board.isTracked] = Number(this.isAnchored);
  }

  /** Asks the zone to move the avatar, which takes the rig with it. False if there is no avatar. */
  moveBy(shift: Vector3): boolean {
    // It fails only when the worker has ended, and the zone's status tells of that.
    if (this.isAnchored) this.zone.player?.teleport(position.addVectors(this.anchor, shift)).catch(() => {});
    return this.isAnchored;
  }

  end(): void {
    this.zone.board[Board.isTracked] = 0;
    this.joined?.leave();
  }
}
