import { Matrix4, type Object3D, type Vector3 } from "three/webgpu";
import type { SkeinError } from "../../shared/errors.ts";
import type { PhysicsWorld } from "../../shared/physics/contract.ts";
import type { Body } from "../../shared/physics/descriptions.ts";
import { checkObject, WorldFrame } from "./frames.ts";

interface Leader {
  body: Body;
  object: Object3D;
  isStatic: boolean;
  /** The object's place in the world, as the body was last told it. */
  told: Matrix4;
}

/** The objects that move their bodies: kinematic ones and sensors smoothly, and static ones by jumps. */
export class Leaders {
  private readonly leaders = new Map<Body, Leader>();
  private readonly frame = new WorldFrame();
  private readonly matrix = new Matrix4();

  constructor(
    private readonly world: PhysicsWorld,
    private readonly origin: Readonly<Vector3>,
    private readonly report: (error: SkeinError) => void,
  ) {}

  /** Returns a function that lets the object go. */
  add(body: Body, object: Object3D, isStatic: boolean): () => void {
    checkObject("bind", object);
    const leader = { body, object, isStatic, told: new Matrix4() };
    this.lead(leader, true);
    this.leaders.set(body, leader);
    return () => {
      if (this.leaders.get(body) === leader) this.leaders.delete(body);
    };
  }

  update(): void {
    if (this.leaders.size > 0) this.leaders.forEach(this.updateOne);
  }

  private readonly updateOne = (leader: Leader): void => {
    try {
      if (this.world.has(leader.body)) this.lead(leader, false);
      else this.leaders.delete(leader.body);
    } catch (error) {
      this.leaders.delete(leader.body);
      this.report(error as SkeinError);
    }
  };

  private lead({ body, object, isStatic, told }: Leader, isFirst: boolean): void {
    const { position, rotation } = this.frame.readObject("bind", object);
    this.matrix.copy(object.matrixWorld).setPosition(position.add(this.origin));
    if (!isFirst && this.matrix.equals(told)) return;
    told.copy(this.matrix);
    if (isFirst || isStatic) this.world.teleport(body, position, rotation);
    else this.world.moveTo(body, position, rotation);
  }
}
