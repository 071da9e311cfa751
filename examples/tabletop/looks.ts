import { type Appearance, entity } from "skein3d";
import type { Simulation } from "skein3d/lockstep";
import { attribute, mix, normalView, sin, vec3 } from "three/tsl";
import { MeshStandardNodeMaterial } from "three/webgpu";
import * as models from "./models.ts";
import { BodyClass } from "./rules/things.ts";

const glossy = paintedMaterial(0.28);
const matt = paintedMaterial(0.65);

const LOOKS: Record<keyof typeof BodyClass, Appearance> = {
  die: { geometry: models.die(), material: glossy },
  ball: { geometry: models.ball(), material: glossy },
  chip: { geometry: models.chip(), material: matt },
  domino: { geometry: models.domino(), material: glossy },
  gem: { geometry: models.gem(), material: gemMaterial() },
  block: { geometry: models.block(), material: matt },
  openHand: { geometry: models.hand(0.25), material: matt },
  fist: { geometry: models.hand(0.95), material: matt },
};

/** One draw for each class, on the live table or in a replay. */
export function drawThings(feed: Pick<Simulation, "draw">): void {
  for (const [name, look] of Object.entries(LOOKS)) feed.draw(BodyClass[name as keyof typeof LOOKS], look);
}

function paintedMaterial(roughness: number): MeshStandardNodeMaterial {
  const marking = attribute("marking", "vec4");
  const material = new MeshStandardNodeMaterial({ roughness });
  // Skein multiplies by the thing's colour afterwards, so a marking divides by it first.
  material.colorNode = mix(vec3(1), marking.rgb.div(entity.color.max(0.001)), marking.a);
  return material;
}

/** Facets that flash as they turn pass for light from inside. */
function gemMaterial(): MeshStandardNodeMaterial {
  const material = new MeshStandardNodeMaterial({ roughness: 0.15, metalness: 0.55 });
  const flash = sin(normalView.dot(vec3(9, 13, 5)))
    .mul(0.5)
    .add(0.5);
  material.emissiveNode = entity.color.mul(flash.pow(3).mul(0.7).add(0.06));
  return material;
}
