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
    if (input.type === "keydown" && input.code === "Space") this.pond.splash(0, 0, 4);
    if (input.type === "wheel")
      this.distance = MathUtils.clamp(this.distance * 1.001 ** input.deltaY, 14, 80);
    if (input.type !== "pointermove" && input.type !== "pointerdown") return;

    const caster = new Raycaster();
    caster.setFromCamera(new Vector2(input.x, input.y), input.viewport === 0 ? this.camera : this.map);
    const place = caster.ray.intersectPlane(SURFACE, new Vector3());
    this.lantern.visible = place !== null && place.length() < POND_RADIUS;
    if (place === null || !this.lantern.visible) return;
    this.lantern.position.copy(place).setY(2.5);
    if (input.type === "pointerdown") this.pond.splash(place.x, place.z, 2.8);
  }

  update(seconds: number): void {
    const held = (...codes: string[]) => Number(codes.some((code) => this.page.keys.has(code)));
    const speed = 0.03 + 1.2 * (held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"));
    this.turn += speed * (seconds - (this.seconds ?? seconds));
    this.seconds = seconds;
  }

  /** The whole page, and a map in its corner. */
  viewports() {
    const { camera, map } = this;
    const { width, height } = this.page;
    camera.position.setFromSphericalCoords(this.distance, 1.13, this.turn);
    camera.lookAt(0, 2, 0);
    camera.aspect = width / height;
    camera.updateProjectionMatrix();
    const side = Math.floor(Math.min(width, height) / 4);
    const margin = Math.floor(side / 12);
    return [
      { camera, width, height },
      { camera: map, x: width - side - margin, y: margin, width: side, height: side },
    ];
  }

  leave(): void {
    this.lantern.removeFromParent();
  }
}
