import { modelPosition } from "three/tsl";
import {
  BoxGeometry,
  DirectionalLight,
  Group,
  Mesh,
  MeshBasicNodeMaterial,
  MeshLambertMaterial,
  Raycaster,
  TetrahedronGeometry,
} from "three/webgpu";
import { describe, expect, test } from "vitest";
import { autoInstance, manageLights } from "../../src/main/scene/index.ts";
import { addWall, countCompiles, differences, place } from "./scene-stage.js";
import { BACKENDS, openStage } from "./stage.js";

async function openLitStage(backend) {
  const stage = await openStage(backend);
  const { runtime } = stage;
  manageLights(runtime, { shadow: { distance: 60, resolution: 256 } });
  place(new DirectionalLight(0xffffff, 3), runtime.scene, 1, 0.7, 2).castShadow = true;
  return stage;
}

/** The instances in each draw of `geometry` on the next frame. */
async function drawsOf({ runtime, shoot }, geometry) {
  const { backend } = runtime.renderer;
  const { draw } = backend;
  const counts = { shadow: [], view: [] };
  backend.draw = (renderObject, info) => {
    const { object, camera } = renderObject;
    if (object.geometry === geometry)
      counts[camera === runtime.camera ? "view" : "shadow"].push(object.count);
    draw.call(backend, renderObject, info);
  };
  const picture = await shoot();
  delete backend.draw;
  return { counts, picture };
}

describe.each(BACKENDS)("on %s", (backend) => {
  test("1,000 separate objects of one model make one draw a pass", async () => {
    const stage = await openLitStage(backend);
    const { runtime } = stage;
    autoInstance(runtime);
    const geometry = new TetrahedronGeometry(0.2);
    const mesh = new Mesh(geometry, new MeshLambertMaterial());
    const model = new Group().add(Object.assign(mesh, { castShadow: true, receiveShadow: true }));
    const add = (i) => place(model.clone(), runtime.scene, (i % 40) / 2 - 9.75, Math.floor(i / 40) / 2 - 6);
    const objects = [add(0), add(1)];
    expect((await drawsOf(stage, geometry)).counts).toEqual({ shadow: [2], view: [2] });

    const compiles = countCompiles(runtime);
    for (let i = 2; i < 1000; i++) objects.push(add(i));
    const { counts, picture } = await drawsOf(stage, geometry);
    expect(counts).toEqual({ shadow: [1000], view: [1000] });
    expect(picture.box()).toMatchObject({ width: expect.closeTo(19.7, 0), height: expect.closeTo(12.2, 0) });

    // Each pass has what its own camera sees.
    for (const object of objects.slice(1)) object.position.z = 60;
    expect((await drawsOf(stage, geometry)).counts).toEqual({ shadow: [1000], view: [1] });
    expect(compiles()).toBe(0);

    const { memory } = runtime.renderer.info;
    const before = memory.attributes;
    mesh.material.dispose();
    expect(memory.attributes).toBe(before - 2);
  });

  test("the objects stay ordinary: the picture is three.js's own", async () => {
    const stage = await openLitStage(backend);
    const { runtime, shoot } = stage;
    const { scene } = runtime;
    addWall(runtime);
    const geometry = new BoxGeometry(1.5, 0.8, 1);
    const [red, green] = [0xff0000, 0x00ff00].map((color) => new MeshLambertMaterial({ color }));
    const boxes = Array.from({ length: 24 }, (_, i) => {
      const box = place(new Mesh(geometry, red), scene, 3 * (i % 6) - 7, 4 * Math.floor(i / 6) - 6, 2);
      box.rotation.set(0.4, 0.5, i);
      return Object.assign(box, { castShadow: true, receiveShadow: true });
    });
    const instancing = autoInstance(runtime);
    const untouched = await shoot();

    boxes[0].position.y -= 1;
    boxes[1].visible = false;
    boxes[2].removeFromParent();
    place(new Group(), scene, 1, 1).add(boxes[3]);
    boxes[4].layers.set(3);
    boxes[5].castShadow = false;
    boxes[6].material = boxes[7].material = green;
    boxes[8].scale.x = -1;
    boxes[9].scale.set(1, -2, 0.5);
    boxes[10].material = boxes[11].material = [red, red, green, green, green, red];
    place(boxes[12], scene, boxes[13].position.x + 1, boxes[13].position.y + 0.7, 4);
    boxes[13].receiveShadow = false;
    // A shader that reads its object's position would show any batching.
    boxes[14].material = boxes[15].material = new MeshBasicNodeMaterial({
      colorNode: modelPosition.abs().div(9),
    });
    let calls = 0;
    boxes[16].onBeforeRender = () => calls++;
    const { counts, picture } = await drawsOf(stage, geometry);
    expect(counts.view.sort((a, b) => b - a)).toEqual([11, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1]);
    expect(calls).toBe(2);
    const ray = new Raycaster();
    runtime.screenPointToRay(180, 40, ray.ray);
    expect(ray.intersectObject(scene)[0].object).toBe(boxes[23]);

    instancing.dispose();
    const plain = await drawsOf(stage, geometry);
    expect(new Set(plain.counts.view)).toEqual(new Set([1]));
    expect(differences(picture, plain.picture)).toBeLessThan(3);
    expect(differences(picture, untouched)).toBeGreaterThan(1000);
  });
});
