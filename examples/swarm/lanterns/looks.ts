import { entity } from "skein3d";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { color, normalView, positionLocal, positionViewDirection, sin, time, vec3 } from "three/tsl";
import { MeshStandardNodeMaterial, SphereGeometry } from "three/webgpu";
import { FULL, jellyfishGeometry, jellyfishMaterial, PLAIN } from "../jellyfish.ts";

const SIZE = 2.6;

/** A large golden jellyfish, as bright as its second float says. */
export function lantern() {
  const shape = (detail: typeof FULL) => jellyfishGeometry(detail).scale(SIZE, SIZE, SIZE);
  return {
    geometry: shape(FULL),
    levels: [{ belowPixels: 60, geometry: shape(PLAIN) }],
    radius: 3 * SIZE,
    material: jellyfishMaterial(color(0xffc83c).mul(entity.data.y).mul(1.6)),
    faceVelocity: true,
    castShadow: false,
    receiveShadow: false,
  };
}

export function turtle() {
  const lump = (width: number, height: number, length: number) =>
    new SphereGeometry(1, 12, 8).scale(width, height, length);
  const flippers = [-1, 1].flatMap((side) => [
    lump(1.2, 0.08, 0.36)
      .translate(side, 0, 0)
      .rotateY(-0.45 * side)
      .translate(0.8 * side, -0.1, -0.9),
    lump(0.5, 0.07, 0.28)
      .rotateY(-0.9 * side)
      .translate(0.75 * side, -0.1, 1.5),
  ]);
  const material = new MeshStandardNodeMaterial({ color: 0x5d8a4e, roughness: 0.6 });
  const stroke = sin(time.mul(1.8)).mul(positionLocal.x.abs().sub(1.1).max(0));
  material.positionNode = positionLocal.add(vec3(0, stroke.mul(0.45), 0));
  material.emissiveNode = color(0x8dffb0).mul(
    normalView.dot(positionViewDirection).abs().oneMinus().pow(3).mul(0.5),
  );
  const geometry = mergeGeometries([
    lump(1.2, 0.5, 1.55),
    lump(0.34, 0.3, 0.55).translate(0, 0.05, -1.85),
    ...flippers,
  ]);
  return { geometry, material, faceVelocity: true };
}
