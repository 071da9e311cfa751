import { entity } from "skein3d";
import { color, mix, positionWorld, smoothstep, step, texture, time, vec3, vertexColor } from "three/tsl";
import * as THREE from "three/webgpu";
import { between } from "./shapes.ts";

/** The colour of a ghoul that has just been struck. */
export const STRUCK = 0xffffff;

const glow = vertexColor().rgb.sub(1).max(0);
const paint = vertexColor().rgb.mul(step(glow.dot(vec3(1)), 0));

function faceted(nodes: THREE.MeshStandardNodeMaterialParameters): THREE.Material {
  return new THREE.MeshStandardNodeMaterial({ flatShading: true, colorNode: paint, ...nodes });
}

function noiseTexture(side: number): THREE.Texture {
  const texels = Uint8Array.from({ length: side * side }, () => between(0, 255));
  return Object.assign(new THREE.DataTexture(texels, side, side, THREE.RedFormat), {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
}

/** Worn and mossy, damp in patches, and lost in a green haze below the floor. */
function stonework(): THREE.Material {
  const noise = noiseTexture(64);
  const { y, xz } = positionWorld;
  const blotches = (scale: number) => texture(noise, xz.add(y.mul(0.83)).mul(scale)).r;
  const [broad, middling, fine] = [blotches(0.006), blotches(0.031), blotches(0.17)];
  const moss = smoothstep(0.62, 0.8, broad.mul(0.55).add(middling.mul(0.3)).add(fine.mul(0.15)));
  const worn = paint.mul(middling.mul(0.3).add(fine.mul(0.22)).add(0.74));
  const depth = smoothstep(0.2, 6.5, y.negate());
  const mist = (scale: number, drift: number) =>
    texture(noise, xz.add(y.mul(0.4)).add(time.mul(drift)).mul(scale)).r;
  const swirl = mist(0.005, 0.5).add(mist(0.013, -0.3).mul(0.5)).add(mist(0.03, 0.2).mul(0.25));
  return faceted({
    colorNode: mix(worn, worn.mul(color(0x9fc286)), moss).mul(depth.oneMinus()),
    roughnessNode: broad.mul(0.6).add(0.42),
    emissiveNode: glow.add(color(0x17b890).mul(depth.pow(2).mul(swirl.pow(2).mul(0.3).add(0.1)))),
  });
}

export const stone = stonework();
export const painted = faceted({ emissiveNode: glow, roughness: 0.45, metalness: 0.15 });
export const flesh = faceted({
  emissiveNode: glow.add(color(0xffa860).mul(step(0.99, entity.color.r).mul(0.7))),
  roughness: 0.6,
});
