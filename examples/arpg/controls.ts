import { Object3D, Plane, Vector2, Vector3 } from "three/webgpu";
import { axis, onKeys } from "../shared/keys.ts";
import { byId } from "../shared/text.ts";
import { Ring } from "./art/glows.ts";
import { YAW } from "./camera.ts";
import type { Combat, Skill } from "./combat.ts";
import { type Hero, RUN_SPEED } from "./hero.ts";
import { toggleSound } from "./sound.ts";
import type { World } from "./world.ts";

const FLOOR = new Plane(new Vector3(0, 1, 0), 0);

export function addControls(world: World, hero: Hero, combat: Combat): void {
  addPointer(world, hero, combat);
  addKeys(hero, combat);
  byId("mute").onclick = () => {
    byId("mute").ariaPressed = `${toggleSound()}`;
  };
  for (const button of document.querySelectorAll<HTMLElement>("[data-skill]")) {
    // Not a click, which a second finger does not make.
    button.onpointerdown = button.onclick = () => combat.use(button.dataset.skill as Skill);
  }
}

/** A click or a tap sends the hero there, and a pointer that is held down leads it. */
function addPointer({ runtime, mesh, clock }: World, hero: Hero, combat: Combat): void {
  const { canvas } = runtime;
  const marker = new Ring(0x8fd8ff, 2.5);
  const pointer = new Vector2();
  let [isHeld, markedAt, pressedAt] = [false, -Infinity, 0];

  async function lead(): Promise<void> {
    const point = runtime.screenPointToPlane(pointer.x, pointer.y, FLOOR);
    const goal = point && (await mesh.nearestPoint(point, { reach: 30 }));
    if (goal === null) return;
    hero.walkTo(marker.position.fromArray(goal));
    marker.position.y = 0.08;
    markedAt = clock.now;
  }

  canvas.onpointermove = ({ offsetX, offsetY }) => pointer.set(offsetX, offsetY);
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointer.set(event.offsetX, event.offsetY);
    [isHeld, pressedAt] = [true, clock.now];
    void lead();
  };
  canvas.onlostpointercapture = () => {
    isHeld = false;
  };
  // With one button down already, another makes no pointer event.
  canvas.onmousedown = ({ button }) => button === 2 && combat.use("sunburst");
  canvas.oncontextmenu = (event) => event.preventDefault();
  void clock.every(0.1, async () => (isHeld && clock.now > pressedAt + 0.3 ? lead() : undefined));

  runtime.scene.add(marker);
  runtime.on("frame", () => {
    const left = Math.max(0, 1 - (clock.now - markedAt) / 0.6);
    marker.show(0.25 + 0.45 * left, left);
  });
}

function addKeys(hero: Hero, combat: Combat): void {
  onKeys({
    Space: () => hero.jump(),
    KeyQ: () => combat.use("sunburst"),
    KeyE: () => combat.use("whirlwind"),
    KeyM: () => byId("mute").click(),
  });

  let last = new Vector3();
  function steer(): void {
    const across = axis("KeyA", "KeyD") || axis("ArrowLeft", "ArrowRight");
    const way = new Vector3(across, 0, axis("KeyW", "KeyS") || axis("ArrowUp", "ArrowDown"));
    if (!way.equals(last))
      hero.run(way.clone().applyAxisAngle(Object3D.DEFAULT_UP, YAW).setLength(RUN_SPEED));
    last = way;
  }
  for (const type of ["keydown", "keyup", "blur"]) addEventListener(type, steer);
}
