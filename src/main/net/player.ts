import { Vector3 } from "three/webgpu";
import { isInWorld } from "../../shared/channel/record.ts";
import { checkInteger, SkeinError } from "../../shared/errors.ts";
import type { NetApi, NetNotice, PlayRequest } from "../../shared/net-contract.ts";
import { asVec3, type Triple, type VectorLike } from "../../shared/vectors.ts";
import { FIRST_PLAYER_NUMBER, LAST_PLAYER_NUMBER, type PlayerCommand } from "../../shared/zone-terms.ts";
import type { WorkerHandle } from "../workers/start-worker.ts";

/** For the 100-byte dialects, where a client says who and where it is. A packed zone decides both. */
export interface PlayOptions {
  /** The avatar's id is 2,000,000 more. Default: a random one. */
  number?: number;
  /** Default: the origin. */
  position?: VectorLike;
}

const MAX_NUMBER = 999_999;
const MAX_U32 = 2 ** 32 - 1;

/** This page's avatar in a zone. Set `move` and `buttons` at any time; the net worker reads them 20 times a second. */
export class Player {
  /** The direction to move in, in world axes. Each is from -1 to 1. */
  readonly move = new Vector3();
  /** 16 bits for the game's own use. `packed` only. */
  buttons = 0;
  /** The avatar's entity id, for `zone.pose`. Null until there is one; it changes with each connection. */
  id: number | null = null;

  /** @internal */
  constructor(
    private readonly worker: WorkerHandle<NetApi, NetNotice>,
    /** Removes the avatar. The page goes on watching. */
    readonly leave: () => void,
  ) {}

  /** Throws everything within 5 m upwards. */
  ragdoll(): Promise<void> {
    return this.send({ type: "ragdoll" });
  }

  /** Pushes one entity upwards. */
  async nudge(target: number): Promise<void> {
    return this.send({ type: "nudge", target: checkInteger("The target", target, 0, MAX_U32) });
  }

  /** Adds a pen knot where the avatar is. `color` is `0xRRGGBBAA`. */
  async addKnot(stroke: number, color: number): Promise<void> {
    checkInteger("The stroke", stroke, 0, MAX_U32);
    return this.send({ type: "knot", stroke, color: checkInteger("The color", color, 0, MAX_U32) });
  }

  async placeAsset(asset: bigint, position: VectorLike): Promise<void> {
    if (typeof asset !== "bigint" || BigInt.asUintN(64, asset) !== asset) {
      throw new SkeinError(
        "bad-argument",
        `The asset is ${asset}.`,
        "Give a bigint from 0n to 2n ** 64n - 1n.",
      );
    }
    return this.send({ type: "asset", asset, position: checkPosition(position) });
  }

  /** Asks to jump there. A packed zone decides, by its source's `allowTeleport`. */
  async teleport(position: VectorLike): Promise<void> {
    return this.worker.call("teleport", [checkPosition(position)]);
  }

  private send(command: PlayerCommand): Promise<void> {
    return this.worker.call("command", [command]);
  }
}

export function playRequest({ number = randomNumber(), position = new Vector3() }: PlayOptions): PlayRequest {
  return {
    number: checkInteger("The player's number", number, 0, MAX_NUMBER),
    position: checkPosition(position),
  };
}

function randomNumber(): number {
  return FIRST_PLAYER_NUMBER + Math.floor(Math.random() * (LAST_PLAYER_NUMBER - FIRST_PLAYER_NUMBER));
}

function checkPosition(position: VectorLike): Triple {
  const { x, y, z } = asVec3(position);
  if (isInWorld({ x, y, z })) return [x, y, z];
  throw new SkeinError(
    "bad-argument",
    `(${x}, ${y}, ${z}) is not in the world.`,
    "Give a finite { x, y, z } or [x, y, z].",
  );
}
