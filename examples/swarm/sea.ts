import type { Runtime } from "skein3d";
import { bloom } from "three/addons/tsl/display/BloomNode.js";
import {
  atan,
  cameraPosition,
  color,
  fog,
  mix,
  normalWorldGeometry,
  pass,
  positionWorld,
  sin,
  smoothstep,
  time,
  vec2,
} from "three/tsl";
import * as THREE from "three/webgpu";
import { clarity, murkiness, waterColor } from "./water.ts";

export function addSea(runtime: Runtime): void {
  const { scene } = runtime;
  scene.backgroundNode = waterColor(normalWorldGeometry.y).add(sunbeams(normalWorldGeometry));
  scene.fogNode = fog(waterColor(positionWorld.sub(cameraPosition).normalize().y), clarity.pow(2).oneMinus());
  scene.add(floor(), sun(), new THREE.HemisphereLight(0x4aa8e0, 0x04101c, 0.7));
  addGlow(runtime);
}

function sunbeams(direction: THREE.Node<"vec3">): THREE.Node<"vec3"> {
  const bearing = atan(direction.z, direction.x.sub(direction.y.mul(0.35)));
  const beams = sin(bearing.mul(19).add(time.mul(0.25)))
    .add(sin(bearing.mul(31).sub(time.mul(0.4))))
    .add(sin(bearing.mul(7)));
  return color(0x1b7ea0).mul(
    smoothstep(-0.5, 3, beams)
      .mul(smoothstep(0.03, 0.6, direction.y))
      .mul(0.5),
  );
}

function floor(): THREE.Mesh {
  // Crossing waves, each bent by the other, pass for the net of light that a rippled surface throws.
  const ground = positionWorld.xz;
  const ripple = (scale: number, speed: number) => {
    const point = vec2(ground.x.add(ground.y.mul(speed)), ground.y.sub(ground.x.mul(speed))).mul(scale);
    const bent = point
      .add(sin(point.yx.mul(0.73).add(time.mul(speed))).mul(1.1))
      .add(sin(point.mul(0.31).yx));
    return sin(bent.x).add(sin(bent.y)).abs().min(1).oneMinus().pow(5);
  };
  const caustics = ripple(0.9, 0.5).add(ripple(0.57, -0.8));
  const dunes = sin(ground.x.mul(0.21).add(sin(ground.y.mul(0.13)).mul(2)))
    .mul(0.5)
    .add(0.5);

  const material = new THREE.MeshLambertNodeMaterial();
  material.colorNode = mix(color(0x0b2a40), color(0x16465a), dunes).mul(caustics.mul(1.1).add(1));
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(1600, 1600).rotateX(-Math.PI / 2), material);
  mesh.receiveShadow = true;
  return mesh;
}

function sun(): THREE.DirectionalLight {
  const light = new THREE.DirectionalLight(0x9fdcff, 2.4);
  light.position.set(22, 70, 10);
  light.castShadow = true;
  Object.assign(light.shadow.camera, { left: -48, right: 48, top: 48, bottom: -48, near: 30, far: 110 });
  Object.assign(light.shadow, { normalBias: 0.08, intensity: 0.75, radius: 2 });
  light.shadow.mapSize.setScalar(2048);
  return light;
}

/** Bloom, through three.js's own post-processing. */
function addGlow(runtime: Runtime): void {
  const view = pass(runtime.scene, runtime.camera);
  const picture = view.getTextureNode();
  const glowing = picture.add(bloom(picture, 0.55, 0.5, 0.12));
  let pipeline = new THREE.RenderPipeline(runtime.renderer, glowing);
  runtime.renderer.toneMapping = THREE.NeutralToneMapping;
  runtime.on("renderer", (renderer) => {
    pipeline = new THREE.RenderPipeline(renderer, glowing);
  });

  const diver = { murkiness: murkiness.value };
  runtime.render = () => {
    const { renderer, scene, camera } = runtime;
    view.camera = camera;
    // From high above, the diver's water would hide everything.
    murkiness.value = Math.min(diver.murkiness, 0.3 / Math.max(1, runtime.view.position.y));
    // In VR the glow would bleed from one eye's picture into the other's, and cost too much.
    if (renderer.xr.isPresenting) renderer.render(scene, camera);
    else pipeline.render();
  };
}
