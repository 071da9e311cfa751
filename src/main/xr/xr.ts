import { Group, MathUtils, Object3D, PerspectiveCamera, Ray, Vector3 } from "three/webgpu";
import { checkChoice, checkRange, SkeinError } from "../../shared/errors.ts";
import { Emitter } from "../emitter.ts";
import type { Zone } from "../net/zone.ts";
import type { Runtime } from "../runtime.ts";
import type { PickedEntity } from "../runtime-types.ts";
import { createButton } from "./button.ts";
import { dress } from "./gear.ts";
import { XrHand } from "./hand.ts";
import { type Ground, Locomotion } from "./locomotion.ts";
import { Presence } from "./presence.ts";
import { Presentation } from "./presentation.ts";
import { findObstacle, hasWebGpuXr, notEntered } from "./support.ts";

/** For `createXr`. */
export interface XrOptions {
  /** In VR the page plays in this zone: the rig follows its avatar, and others see its head and hands. */
  zone?: Zone;
  /** Where a teleport may land: a level floor's height, or a function. Default 0; false turns teleporting off. */
  ground?: number | Ground | false;
  /** Default 30; 0 turns snap turning off. */
  snapDegrees?: number;
  /** Default true: each hand has a shape and a pointer. */
  showHands?: boolean;
  /** Default `auto`: WebGPU where the page has it and the browser draws VR with it, else WebGL 2. */
  backend?: "auto" | "webgl2";
}

/** Whether VR can be entered, or has been. */
export type XrState = "checking" | "unavailable" | "ready" | "switching" | "presenting";

/** What VR tells of. */
export interface XrEvents {
  state: XrState;
  /** A trigger was pulled. `ray` is in world coordinates, and `entity` is the nearest that is drawn along it. */
  select: { hand: XrHand; ray: Ray; entity: PickedEntity | null };
  /** Where in the world the user has asked to stand. */
  teleport: Vector3;
}

/** A pointer may miss by about a degree. */
const PICK_VIEW = { degrees: 2, size: { width: 15, height: 15, pixelRatio: 1 } };
const NEAR = 0.05;
const FAR = 1000;

/** Readies a runtime for VR. The user enters by the result's `button`. */
export function createXr(runtime: Runtime, options: XrOptions = {}): Xr {
  return new Xr(runtime, options);
}

/** Takes a runtime into VR and back. Made by `createXr`. */
export class Xr extends Emitter<XrEvents> {
  /** The floor of the user's room. Move it to move the user. It is in the scene while presenting. */
  readonly rig: Object3D = new Group();
  /** The runtime's camera while presenting. Its `near`, `far` and `layers` are yours to set. */
  readonly head = new PerspectiveCamera(90, 1, NEAR, FAR);
  readonly leftHand = new XrHand("left");
  readonly rightHand = new XrHand("right");
  /** Enters and leaves, or says why it cannot. Put it on the page. */
  readonly button: HTMLButtonElement;

  private status: { state: XrState; obstacle: SkeinError | null } = { state: "checking", obstacle: null };
  private readonly hands = [this.leftHand, this.rightHand];
  private readonly parts = [this.head, this.leftHand.grip, this.rightHand.grip];
  private readonly zone: Zone | undefined;
  private readonly locomotion: Locomotion;
  private triesWebGpu: boolean;
  private presentation: Presentation | undefined;
  private presence: Presence | undefined;
  private entering: Promise<void> | undefined;
  private finished: Promise<void> | undefined;
  private cleanups: (() => void)[] | undefined;

  /** @internal */
  constructor(
    private readonly runtime: Runtime,
    { zone, ground = 0, snapDegrees = 30, showHands = true, backend = "auto" }: XrOptions,
  ) {
    super();
    const snap = MathUtils.degToRad(checkRange("snapDegrees", snapDegrees, 0, 180));
    const level =
      typeof ground === "function" || ground === false ? 0 : checkRange("ground", ground, -1e9, 1e9);
    this.triesWebGpu = checkChoice("backend", backend, ["auto", "webgl2"]) === "auto";
    const release = runtime.adopt(this);
    this.zone = zone;
    this.locomotion = new Locomotion({
      ground: typeof ground === "number" ? () => level : ground || undefined,
      origin: runtime.origin,
      turn: (direction) => this.turn(-direction * snap),
      teleport: (destination) => this.teleport(destination),
    });
    this.rig.add(this.head, ...this.hands.flatMap(({ grip, ray }) => [grip, ray]));
    this.button = createButton(this);
    const owned = [this.locomotion, ...(showHands ? this.hands.flatMap(dress) : [])];
    const recheck = () => void this.check();
    navigator.xr?.addEventListener("devicechange", recheck);
    this.cleanups = [
      release,
      runtime.on("origin", (shift) => void this.rig.position.add(shift)),
      // A frame's listeners may have moved the rig.
      runtime.on("view", () => void (this.state === "presenting" && this.placeEyes())),
      // A session is tied to the renderer that was lost.
      runtime.on("renderer", () => void (this.state === "presenting" && this.leave())),
      () => navigator.xr?.removeEventListener("devicechange", recheck),
      () => this.button.remove(),
      ...owned.map((resource) => () => resource.dispose()),
    ];
    recheck();
  }

  get state(): XrState {
    return this.status.state;
  }

  /** While `unavailable`: why, and what to do about it. */
  get obstacle(): SkeinError | null {
    return this.status.obstacle;
  }

  /** Call it from a click. Rejects with `no-xr`, and the page then goes on as before. */
  async enter(): Promise<void> {
    if (this.state === "presenting") return;
    this.entering ??= this.present().finally(() => {
      this.entering = undefined;
    });
    return this.entering;
  }

  /** Resolves when the page is as it was. The headset's own menu has the same effect. */
  async leave(): Promise<void> {
    await this.entering?.catch(() => {});
    await this.presentation?.end();
    await this.finished;
  }

  dispose(): void {
    const { cleanups = [] } = this;
    this.cleanups = undefined;
    this.removeListeners();
    void this.leave();
    for (const cleanup of cleanups) cleanup();
  }

  private setState(state: XrState, obstacle: SkeinError | null = null): void {
    this.status = { state, obstacle };
    this.emit("state", state);
  }

  private async check(): Promise<void> {
    const obstacle = await findObstacle(this.runtime);
    if (this.state === "switching" || this.state === "presenting") return;
    this.setState(obstacle === null ? "ready" : "unavailable", obstacle);
  }

  private async present(): Promise<void> {
    const { runtime } = this;
    if (this.cleanups === undefined)
      throw new SkeinError("disposed", "This Xr was disposed.", "Create a new one.");
    await this.finished;
    if (this.state !== "ready") await this.check();
    if (this.obstacle !== null) throw this.obstacle;
    this.setState("switching");
    try {
      const presentation = new Presentation(runtime, await this.requestSession(), this.head, this.update);
      this.presentation = presentation;
      const begun = presentation.begin().then(() => this.attach(presentation.session));
      this.finished = Promise.allSettled([begun, presentation.ended]).then(() => this.finish(presentation));
      await begun;
      runtime.withdraw(this);
    } catch (cause) {
      // Whatever went wrong with WebGPU, the next try does without it.
      this.triesWebGpu &&= !this.presentation?.session.enabledFeatures?.includes("webgpu");
      await this.presentation?.end();
      await this.finished;
      this.setState("ready");
      const error = notEntered(cause);
      runtime.report(error, this);
      throw error;
    }
  }

  private requestSession(): Promise<XRSession> {
    const { backend, parts } = this.runtime;
    const isWebGpu = backend === "webgpu";
    const hasChoice = isWebGpu && parts.gpu.isOwned;
    return navigator.xr!.requestSession("immersive-vr", {
      requiredFeatures: isWebGpu && !hasChoice ? ["local-floor", "webgpu"] : ["local-floor"],
      optionalFeatures:
        hasChoice && this.triesWebGpu && hasWebGpuXr() ? ["hand-tracking", "webgpu"] : ["hand-tracking"],
    });
  }

  private attach(session: XRSession): void {
    const { runtime, rig, zone } = this;
    const assign = () => {
      const sources = [...session.inputSources];
      for (const hand of this.hands) hand.source = sources.find(({ handedness }) => handedness === hand.side);
    };
    assign();
    session.addEventListener("inputsourceschange", assign);
    session.addEventListener("select", (event) => void this.select(event));
    runtime.scene.add(rig, this.locomotion.marks);
    this.presence = zone && new Presence(zone, rig, runtime.origin);
    this.setState("presenting");
  }

  private async finish(presentation: Presentation): Promise<void> {
    const { runtime } = this;
    this.setState("switching");
    this.presence?.end();
    this.presentation = this.presence = undefined;
    this.locomotion.cancel();
    for (const hand of this.hands) hand.release();
    runtime.scene.remove(this.rig, this.locomotion.marks);
    await presentation.restore().catch((error) => runtime.report(notEntered(error), this));
    this.setState("ready");
  }

  private readonly update = (frame: XRFrame, space: XRReferenceSpace): void => {
    const { hands, presence } = this;
    presence?.followAvatar();
    for (let i = 0; i < hands.length; i++) {
      hands[i]!.update(frame, space);
      this.locomotion.update(hands[i]!);
    }
    this.placeEyes();
    presence?.report(this.parts);
  };

  /** three.js would do this only when it draws, too late for listeners, and leave the head at the left eye. */
  private placeEyes(): void {
    const { rig, head } = this;
    const { xr } = this.runtime.renderer;
    rig.updateMatrixWorld();
    xr.updateCamera(head);
    const { cameras } = xr.getCamera();
    if (cameras.length > 1) head.position.lerpVectors(cameras[0]!.position, cameras[1]!.position, 0.5);
    head.updateMatrixWorld();
  }

  /** About the head, which stays where it is. */
  private turn(angle: number): void {
    const { rig, head } = this;
    const before = head.getWorldPosition(new Vector3());
    rig.rotateOnWorldAxis(Object3D.DEFAULT_UP, angle);
    rig.position.add(before.sub(head.getWorldPosition(new Vector3())));
  }

  private teleport(destination: Vector3): void {
    const { rig, head, runtime } = this;
    const feet = head.getWorldPosition(new Vector3()).setY(rig.position.y).add(runtime.origin);
    const shift = feet.subVectors(destination, feet);
    if (!this.presence?.moveBy(shift)) rig.position.add(shift);
    this.emit("teleport", destination);
  }

  private async select({ inputSource }: XRInputSourceEvent): Promise<void> {
    const { runtime, head } = this;
    const hand = this.hands.find(({ source }) => source === inputSource);
    if (hand === undefined || !this.hasListeners("select")) return;
    const camera = new PerspectiveCamera(PICK_VIEW.degrees, 1, head.near, head.far);
    hand.ray.getWorldPosition(camera.position);
    hand.ray.getWorldQuaternion(camera.quaternion);
    const ray = new Ray(camera.position.clone().add(runtime.origin), camera.getWorldDirection(new Vector3()));
    const { size } = PICK_VIEW;
    const entity = await runtime.pickThrough({ camera, size }, size.width / 2, size.height / 2);
    this.emit("select", { hand, ray, entity });
  }
}
