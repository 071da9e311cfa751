import type { Runtime } from "skein3d";
import type { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Plane, Raycaster, Vector2, Vector3 } from "three/webgpu";
import { Flick } from "./flick.ts";
import type { Table } from "./page.ts";
import type { Point } from "./rules/moves.ts";
import { Layer } from "./rules/table.ts";

const REACH_EVERY_MS = 50;
const HOVER_HEIGHT = 1.2;
const LIFT = 0.6;
/** How near a press must pass to a thing. A finger is blunter than a mouse. */
const [MOUSE_RADIUS, FINGER_RADIUS] = [0.04, 0.2];
/** A flick of the wrist crosses the table faster than anyone means to throw. */
const THROW_STRENGTH = 0.7;

const rounded = (value: number) => Math.round(1000 * value) / 1000;
const toPoint = (vector: Vector3) => vector.toArray().map(rounded) as Point;

/** The hand follows the pointer. A press on a thing grabs it, and a press on nothing is left to `orbit`. */
export function addGrabbing(runtime: Runtime, table: Table, orbit: OrbitControls): void {
  const { canvas } = runtime;
  const raycaster = new Raycaster();
  const handLevel = new Plane(new Vector3(0, -1, 0), HOVER_HEIGHT);
  const goal = new Vector3();
  let isGoalSent = true;
  let press: { pointerId: number; flick: Flick; isHolding: Promise<boolean> } | undefined;

  function aim({ offsetX, offsetY }: PointerEvent): void {
    const across = new Vector2(offsetX / canvas.clientWidth - 0.5, 0.5 - offsetY / canvas.clientHeight);
    raycaster.setFromCamera(across.multiplyScalar(2), runtime.camera);
    if (raycaster.ray.intersectPlane(handLevel, goal)) isGoalSent = false;
  }

  function sendGoal(): void {
    if (isGoalSent || !table.visible) return;
    isGoalSent = table.send({
      type: "reach",
      to: toPoint(goal),
      bearing: rounded(orbit.getAzimuthalAngle()),
    });
  }

  async function grab(event: PointerEvent): Promise<boolean> {
    // The physics answers a moment later, and until then the view must not turn.
    orbit.rotateSpeed = 0;
    const { origin, direction } = raycaster.ray;
    const radius = event.pointerType === "touch" ? FINGER_RADIUS : MOUSE_RADIUS;
    const shape = { type: "sphere", radius } as const;
    const { hit } = await table.cast({ shape, origin, direction, layers: 1 << Layer.things });
    if (hit === null) {
      orbit.rotateSpeed = 1;
      return false;
    }
    handLevel.constant = Math.max(HOVER_HEIGHT, hit.point.y + LIFT);
    raycaster.ray.intersectPlane(handLevel, goal);
    isGoalSent = false;
    sendGoal();
    canvas.classList.add("holding");
    return table.send({ type: "grab", body: hit.body });
  }

  async function letGo({ type, pointerId, timeStamp }: PointerEvent): Promise<void> {
    if (press?.pointerId !== pointerId) return;
    const { flick, isHolding } = press;
    const velocity = flick.velocity(timeStamp).multiplyScalar(type === "pointerup" ? THROW_STRENGTH : 0);
    if (await isHolding) {
      sendGoal();
      table.send({ type: "throw", velocity: toPoint(velocity) });
    }
    press = undefined;
    orbit.rotateSpeed = 1;
    handLevel.constant = HOVER_HEIGHT;
    canvas.classList.remove("holding");
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (press || event.button !== 0 || !table.visible || table.status.player === null) return;
    aim(event);
    press = { pointerId: event.pointerId, flick: new Flick(), isHolding: grab(event) };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (press && press.pointerId !== event.pointerId) return;
    aim(event);
    press?.flick.note(event.timeStamp, goal);
  });
  addEventListener("pointerup", letGo);
  addEventListener("pointercancel", letGo);
  setInterval(sendGoal, REACH_EVERY_MS);
}
