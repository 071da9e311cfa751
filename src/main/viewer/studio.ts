// Light, floor and backdrop for one model, in proportion to its size.

import { color, fwidth, mix, positionWorld, screenUV, smoothstep, uv, vec2, vec3 } from "three/tsl";
import {
  type Box3,
  DataTexture,
  DataUtils,
  DirectionalLight,
  EquirectangularReflectionMapping,
  HalfFloatType,
  LinearFilter,
  Mesh,
  MeshBasicNodeMaterial,
  NeutralToneMapping,
  type PerspectiveCamera,
  PlaneGeometry,
  RGBAFormat,
  ShadowMaterial,
  Sphere,
  Vector3,
} from "three/webgpu";
import type { Runtime } from "../runtime.ts";

const SKY = { width: 128, height: 64 };
const TOWARDS_SUN = new Vector3(-0.45, 0.85, 0.6).normalize();
const TOWARDS_CAMERA = new Vector3(0.62, 0.42, 1).normalize();
const FIELD_OF_VIEW = 32;
/** In radii of the model. */
const FLOOR_SIDE = 9;

/** Before the model loads, so that its shaders are built for these lights. Returns the sun. */
export function lightStudio({ renderer, scene }: Runtime): DirectionalLight {
  renderer.toneMapping = NeutralToneMapping;
  scene.backgroundNode = mix(
    color(0x66707f),
    color(0x3a404b),
    screenUV.distance(vec2(0.5, 0.45)).mul(1.4).saturate(),
  );
  scene.environment = softBoxes();
  const sun = new DirectionalLight(0xfff4e6, 2);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(2048);
  sun.shadow.radius = 4;
  scene.add(sun, sun.target);
  return sun;
}

/** Fits the sun, the floor and the camera to `bounds`. Returns the side of the floor's squares, and what to orbit. */
export function fitStudio(
  runtime: Runtime,
  sun: DirectionalLight,
  bounds: Box3,
): { square: number; sphere: Sphere } {
  const sphere = bounds.getBoundingSphere(new Sphere());
  sphere.radius ||= 1;
  const { center, radius } = sphere;

  sun.position.copy(center).addScaledVector(TOWARDS_SUN, 3 * radius);
  sun.target.position.copy(center);
  const reach = 1.6 * radius;
  Object.assign(sun.shadow.camera, {
    left: -reach,
    right: reach,
    top: reach,
    bottom: -reach,
    near: radius,
    far: 7 * radius,
  });
  sun.shadow.camera.updateProjectionMatrix();
  sun.shadow.normalBias = radius / 100;

  const square = 10 ** Math.round(Math.log10(radius / 3));
  const plane = new PlaneGeometry(FLOOR_SIDE * radius, FLOOR_SIDE * radius).rotateX(-Math.PI / 2);
  const shadow = new ShadowMaterial({ opacity: 0.5, depthWrite: false });
  for (const material of [gridOf(square), shadow]) {
    const floor = Object.assign(new Mesh(plane, material), {
      receiveShadow: material === shadow,
      renderOrder: -1,
    });
    floor.position.set(center.x, bounds.min.y - radius / 200, center.z);
    runtime.scene.add(floor);
  }

  const camera = runtime.camera as PerspectiveCamera;
  const distance = (1.12 * radius) / Math.sin((FIELD_OF_VIEW * Math.PI) / 360) / Math.min(1, camera.aspect);
  camera.position.copy(center).addScaledVector(TOWARDS_CAMERA, distance);
  camera.lookAt(center);
  runtime.camera = Object.assign(camera, { fov: FIELD_OF_VIEW, near: radius / 20, far: 100 * radius });
  return { square, sphere };
}

function gridOf(square: number): MeshBasicNodeMaterial {
  const cells = positionWorld.xz.div(square);
  const pixelsOff = cells.add(0.5).fract().sub(0.5).abs().div(fwidth(cells));
  const line = pixelsOff.x.min(pixelsOff.y).min(1).oneMinus();
  const fade = smoothstep(0.05, 0.5, uv().distance(vec2(0.5))).oneMinus();
  const material = new MeshBasicNodeMaterial({ transparent: true, depthWrite: false });
  return Object.assign(material, {
    colorNode: vec3(0.55, 0.68, 0.9),
    opacityNode: line.mul(fade.pow(2)).mul(0.14),
  });
}

/** Metal shows only what it reflects, so the surroundings are a bright sky with three lamps. */
function softBoxes(): DataTexture {
  const { width, height } = SKY;
  const texels = new Uint16Array(4 * width * height);
  for (let at = 0; at < width * height; at++) {
    const [around, up] = [(at % width) / width, Math.floor(at / width) / height];
    const lamp = Math.max(0, Math.sin(6 * Math.PI * around)) ** 4 * Math.exp(-((9 * (up - 0.66)) ** 2));
    const light = 0.22 + 0.65 * up ** 1.5 + 2.5 * lamp;
    texels.set([0.94 * light, 0.97 * light, 1.05 * light, 1].map(DataUtils.toHalfFloat), 4 * at);
  }
  const texture = new DataTexture(
    texels,
    width,
    height,
    RGBAFormat,
    HalfFloatType,
    EquirectangularReflectionMapping,
  );
  return Object.assign(texture, { magFilter: LinearFilter, minFilter: LinearFilter, needsUpdate: true });
}
