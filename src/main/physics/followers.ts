import type { Object3D, Vector3 } from "three/webgpu";
import type { SkeinError } from "../../shared/errors.ts";
import type { BodyPose } from "../../shared/physics/contract.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import { Follower } from "./follower.ts";
import { checkObject, WorldFrame } from "./frames.ts";

interface FollowerHost {
  readonly layer: PoseLayer;
  readonly origin: Readonly<Vector3>;
  /** False for a body that will never come back. */
  mayExist(body: number): boolean;
  report(error: SkeinError): void;
}

/** The objects that bodies move. */
export class Followers {
  private readonly byObject = new Map<Object3D, Follower>();
  /** Parents before their children, since a follower may hang under another. Undefined after a change. */
  private ordered: Follower[] | undefined = [];
  private readonly parentFrame = new WorldFrame();

  constructor(private readonly host: FollowerHost) {}

  /** Returns a function that lets the object go. `pose` is where it starts, if the channel may not know yet. */
  add(body: number, object: Object3D, pose?: BodyPose | null): () => void {
    checkObject("bind", object);
    const parent = object.parent === null ? undefined : this.parentFrame.readParent("bind", object.parent);
    const follower = new Follower(body, object);
    if (pose) {
      follower.jumpTo(pose.position, pose.rotation);
      follower.place(0, this.host.origin, parent);
    }
    this.byObject.set(object, follower);
    this.ordered = undefined;
    return () => this.remove(follower);
  }

  update(): void {
    const { layer, origin } = this.host;
    const { table } = layer.reader;
    const now = layer.frame.now.value;
    this.ordered ??= [...this.byObject.values()].sort((a, b) => depthOf(a.object) - depthOf(b.object));
    const { ordered } = this;
    let lastParent: Object3D | null = null;
    for (let i = 0; i < ordered.length; i++) {
      const follower = ordered[i]!;
      const { parent } = follower.object;
      if (!this.host.mayExist(follower.body)) this.remove(follower);
      else if (table.readId(follower.body)) {
        if (parent !== null && parent !== lastParent) lastParent = this.readParent(follower, parent);
        if (parent !== null && parent !== lastParent) continue;
        follower.take(table.row, now);
        follower.place(now, origin, parent === null ? undefined : this.parentFrame);
      }
    }
  }

  /** Null, with the follower let go, if the parent has come to shear it. */
  private readParent(follower: Follower, parent: Object3D): Object3D | null {
    try {
      this.parentFrame.readParent("bind", parent);
      return parent;
    } catch (error) {
      this.remove(follower);
      this.host.report(error as SkeinError);
      return null;
    }
  }

  private remove(follower: Follower): void {
    if (this.byObject.get(follower.object) !== follower) return;
    this.byObject.delete(follower.object);
    this.ordered = undefined;
  }
}

const depthOf = ({ parent }: Object3D): number => (parent === null ? 0 : 1 + depthOf(parent));
