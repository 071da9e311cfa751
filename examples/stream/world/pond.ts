import {
  CircleGeometry,
  Color,
  CylinderGeometry,
  DirectionalLight,
  HemisphereLight,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  MeshStandardMaterial,
  Scene,
} from "three/webgpu";
import { Centrepiece } from "./centrepiece.ts";

export const POND_RADIUS = 26;
const SPACING = 0.8;
const RIPPLE_SECONDS = 6;
const RIPPLE_SPEED = 6;
const MOST_RIPPLES = 12;
const RAIN_SECONDS = 2.2;

/** From still to high. Few colours make a small table of materials. */
const GLOWS = Array.from({ length: 48 }, (_, step) => {
  const height = step / 47;
  return new Color().setHSL(0.5 + 0.56 * height ** 1.4, 1, 0.55).multiplyScalar(0.01 + 3.4 * height ** 1.5);
});

interface Ripple {
  x: number;
  z: number;
  height: number;
  startedAt: number;
}

/** A round field of pillars, through which ripples run. Each has a light in its top. */
export class Pond {
  readonly scene = new Scene();
  private readonly places = honeycomb();
  private readonly pillars = new InstancedMesh(
    new CylinderGeometry(0.43, 0.43, 5, 6).translate(0, -2.5, 0),
    new MeshStandardMaterial({ color: 0x4a5a86, metalness: 0.35, roughness: 0.42, flatShading: true }),
    this.places.length,
  );
  private readonly tops = new InstancedMesh(
    new CircleGeometry(0.27, 6, Math.PI / 6).rotateX(-Math.PI / 2).translate(0, 0.02, 0),
    new MeshBasicMaterial(),
    this.places.length,
  );
  private readonly centrepiece = new Centrepiece();
  private ripples: Ripple[] = [];
  private seconds = 0;
  private rainedAt = Number.NEGATIVE_INFINITY;

  constructor() {
    const moon = new DirectionalLight(0x8fb0ff, 0.7);
    moon.position.set(-3, 4, 2);
    this.tops.instanceMatrix = this.pillars.instanceMatrix;
    this.scene.add(
      this.pillars,
      this.tops,
      this.centrepiece,
      moon,
      new HemisphereLight(0x4060c0, 0x100820, 0.6),
    );
  }

  splash(x: number, z: number, height: number): void {
    this.ripples = [...this.ripples.slice(1 - MOST_RIPPLES), { x, z, height, startedAt: this.seconds }];
  }

  update(seconds: number): void {
    this.seconds = seconds;
    this.ripples = this.ripples.filter(({ startedAt }) => seconds - startedAt < RIPPLE_SECONDS);
    if (seconds - this.rainedAt > RAIN_SECONDS) {
      this.rainedAt = seconds;
      this.splash(12 * Math.cos(2.4 * seconds), 12 * Math.sin(2.4 * seconds), 1.9);
    }
    const matrix = new Matrix4();
    for (const [pillar, { x, z }] of this.places.entries()) {
      const swell = 0.3 * Math.sin(0.3 * x + 0.7 * seconds) * Math.cos(0.26 * z - 0.5 * seconds);
      const lift = this.liftAt(x, z);
      const step = Math.round(GLOWS.length * (0.06 + 0.12 * swell + lift / 2.4));
      this.pillars.setMatrixAt(pillar, matrix.makeTranslation(x, swell + lift, z));
      this.tops.setColorAt(pillar, GLOWS[Math.max(0, Math.min(GLOWS.length - 1, step))]!);
    }
    this.tops.instanceColor!.needsUpdate = true;
    this.centrepiece.update(seconds);
  }

  private liftAt(x: number, z: number): number {
    let lift = 0;
    for (const ripple of this.ripples) {
      const age = this.seconds - ripple.startedAt;
      const behind = RIPPLE_SPEED * age - Math.sqrt((x - ripple.x) ** 2 + (z - ripple.z) ** 2);
      if (Math.abs(behind) > 4) continue;
      lift +=
        ripple.height * Math.min(1, 8 * age) * (1 - age / RIPPLE_SECONDS) * Math.exp(-0.4 * behind ** 2);
    }
    return lift;
  }
}

function honeycomb(): { x: number; z: number }[] {
  const reach = Math.ceil((1.2 * POND_RADIUS) / SPACING);
  const steps = Array.from({ length: 2 * reach + 1 }, (_, step) => step - reach);
  return steps
    .flatMap((row) =>
      steps.map((column) => ({ x: SPACING * (column + (row & 1) / 2), z: SPACING * row * 0.866 })),
    )
    .filter(({ x, z }) => Math.hypot(x, z) < POND_RADIUS);
}
