import type { StreamInput } from "skein3d/stream/format";
import {
  MathUtils,
  OrthographicCamera,
  PerspectiveCamera,
  Plane,
  Raycaster,
  Vector2,
  Vector3,
} from "three/webgpu";
import { lantern } from "./centrepiece.ts";
import { POND_RADIUS, type Pond } from "./pond.ts";

const SURFACE = new Plane(new Vector3(0, 1, 0));
const MAP_REACH = 1.05 * POND_RADIUS;
/** A splash this near the middle is a wave. */
const MIDDLE_RADIUS = 3;
const LANTERN_SPEED = 12;
/** In a window narrower than this shape, the view widens. */
const NARROWEST_ASPECT = 0.9;

/** What the streamer knows of a page. */
interface Page {
  readonly width: number;
  readonly height: number;
  readonly keys: ReadonlySet<string>;
}

/** One page's cameras, and the lantern at its pointer, which every page sees. */
export class Visitor {
  private readonly camera = new PerspectiveCamera(42, 1, 0.5, 300);
  private readonly map = new OrthographicCamera(-MAP_REACH, MAP_REACH, MAP_REACH, -MAP_REACH, 1, 100);
  private readonly lantern = lantern(0xb0ffd8, 0.22, 60);
  private readonly pointer = new Vector2();
  private turn = 0.5;
  private distance = 36;
  private seconds: number | undefined;

  constructor(
    private readonly pond: Pond,
    private readonly page: Page,
  ) {
    this.map.position.y = 50;
    this.map.rotation.x = -Math.PI / 2;
    this.lantern.visible = false;
    pond.scene.add(this.lantern);
  }

  hear(input: StreamInput): void {
    if (input.type === "keydown" && input.code === "Enter") this.splash(new Vector3());
    if (input.type === "keydown" && input.code === "Space") this.splash(this.lantern.position);
    if (input.type === "wheel") this.zoom(1.001 ** input.deltaY);
    if (input.type !== "pointermove" && input.type !== "pointerdown") return;

    if (input.type === "pointermove" && input.buttons !== 0 && input.viewport === 0) {
      this.turn -= 1.5 * (input.x - this.pointer.x);
      this.zoom(2 ** (input.y - this.pointer.y));
    }
    const caster = new Raycaster();
    caster.setFromCamera(this.pointer.set(input.x, input.y), input.viewport === 0 ? this.camera : this.map);
    const place = caster.ray.intersectPlane(SURFACE, new Vector3());
    this.lantern.visible = place !== null && place.length() < POND_RADIUS;
    if (place === null || !this.lantern.visible) return;
    this.carryLantern(place);
    if (input.type === "pointerdown") this.splash(place);
  }

  update(seconds: number): void {
    const delta = seconds - (this.seconds ?? seconds);
    const { keys } = this.page;
    const axis = (minus: string, plus: string) => Number(keys.has(plus)) - Number(keys.has(minus));
    this.seconds = seconds;
    this.turn += (0.03 + 1.2 * axis("ArrowLeft", "ArrowRight")) * delta;
    this.zoom(2 ** ((axis("Equal", "Minus") || axis("ArrowUp", "ArrowDown")) * delta));

    const way = new Vector3(axis("KeyA", "KeyD"), 0, axis("KeyW", "KeyS"));
    if (way.lengthSq() === 0) return;
    way.applyAxisAngle(SURFACE.normal, this.turn).setLength(LANTERN_SPEED * delta);
    this.carryLantern(way.add(this.lantern.position).setY(0).clampLength(0, POND_RADIUS));
  }

  private carryLantern(place: Vector3): void {
    this.lantern.position.copy(place).setY(2.5);
    this.lantern.visible = true;
  }

  private splash({ x, z }: Vector3): void {
    this.pond.splash(x, z, Math.hypot(x, z) < MIDDLE_RADIUS ? 4 : 2.8);
  }

  private zoom(factor: number): void {
    this.distance = MathUtils.clamp(this.distance * factor, 14, 80);
  }

  /** The whole page, and a map in its corner. */
  viewports() {
    const { camera, map } = this;
    const { width, height } = this.page;
    camera.position.setFromSphericalCoords(this.distance, 1.13, this.turn);
    camera.lookAt(0, 2, 0);
    camera.aspect = width / height;
    camera.zoom = Math.min(1, camera.aspect / NARROWEST_ASPECT);
    camera.updateProjectionMatrix();
    const side = Math.floor(Math.min(width, height) / 4);
    const margin = Math.floor(side / 12);
    // Below the link to the gallery.
    const top = Math.floor(height / 8);
    return [
      { camera, width, height },
      { camera: map, x: width - side - margin, y: top, width: side, height: side },
    ];
  }

  leave(): void {
    this.lantern.removeFromParent();
  }
}
