import {
  Box3,
  BoxGeometry,
  DataTexture,
  DirectionalLight,
  Group,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  PointLight,
  SpotLight,
  Vector3,
} from "three/webgpu";
import { describe, expect, test } from "vitest";
import { manageLights } from "../../src/main/scene/index.ts";
import { addWall, countCompiles, differences, place } from "./scene-stage.js";
import { BACKENDS, openStage } from "./stage.js";

describe.each(BACKENDS)("on %s", (backend) => {
  test("uses 8 points and 4 spots by priority, then influence; fades, and compiles nothing", async () => {
    const { runtime, shoot } = await openStage(backend);
    const { scene } = runtime;
    const lights = manageLights(runtime, { shadow: false, fadeSeconds: 0.4 });
    addWall(runtime);
    let time = 1000;
    const next = (ms = 100) => {
      time += ms;
      return shoot(time);
    };
    expect((await next()).box()).toBe(null);
    const compiles = countCompiles(runtime);

    const room = place(new Group(), scene, 0, 0);
    const xs = Array.from({ length: 10 }, (_, i) => 2 * i - 9);
    const points = xs.map((x) => place(new PointLight(0xffffff, 0.5, 1), room, x, 3, 0.5));
    const spots = xs.slice(2, 8).map((x) => {
      const spot = place(new SpotLight(0xffffff, 2, 3, 0.4), room, x, -3, 1);
      place(spot.target, room, x, -3);
      return spot;
    });
    // However strong and important, it cannot reach what is in view.
    place(new PointLight(0xffffff, 1000, 5), room, 30, 0).userData.priority = 9;
    const litAt = (picture, y) => xs.filter((x) => picture.at(x, y)[0] > 0);
    let picture = await next();
    expect(litAt(picture, 3)).toEqual(xs.slice(1, 9));
    expect(litAt(picture, -3)).toEqual([-3, -1, 1, 3]);
    const full = picture.at(1, 3)[0];

    points[0].userData.priority = 1;
    points[0].intensity = points[1].intensity = 0.499;
    spots[5].intensity = 20;
    spots[1].intensity = 1.9;
    const fades = [];
    for (let i = 0; i < 4; i++) {
      picture = await next();
      fades.push([picture.at(-9, 3)[0], picture.at(-7, 3)[0]]);
    }
    for (let i = 1; i < 4; i++) {
      expect(fades[i][0]).toBeGreaterThan(fades[i - 1][0]);
      expect(fades[i][1]).toBeLessThan(fades[i - 1][1]);
    }
    expect(fades[0][0]).toBeLessThan(0.6 * full);
    expect(litAt(picture, 3)).toEqual([-9, -5, -3, -1, 1, 3, 5, 7]);
    expect(litAt(picture, -3)).toEqual([-1, 1, 3, 5]);
    expect([lights.chosen.length, lights.chosen[0], lights.chosen[8]]).toEqual([12, points[0], spots[5]]);

    room.visible = false;
    const red = place(new DirectionalLight(0xff0000, 3), scene, 0, 0, 1);
    const green = place(new DirectionalLight(0x00ff00, 0.5), scene, 0, 0, 1);
    expect((await next()).at(0, 0).map(Boolean)).toEqual([true, false, false]);
    green.userData.priority = 1;
    expect((await next(200)).at(0, 0).map(Boolean)).toEqual([true, true, false]);
    expect((await next(200)).at(0, 0).map(Boolean)).toEqual([false, true, false]);
    scene.remove(red, green);
    expect((await next()).box()).toBe(null);

    // Bounds are in the world, and a light fades over the half metre beyond them.
    runtime.setOrigin({ x: 5e6, y: 0, z: 0 });
    runtime.camera.position.x = 0;
    const confined = place(new PointLight(0xffffff, 500), scene, 0, 0, 3);
    confined.userData.bounds = new Box3(new Vector3(5e6 - 2, -1, -1), new Vector3(5e6 + 4, 1, Infinity));
    expect((await next()).box()).toEqual({ x: 1, y: 0, width: 7, height: 3 });
    confined.userData.bounds.translate(new Vector3(20, 0, 0));
    expect([(await next()).box(), lights.chosen]).toEqual([null, []]);
    expect(compiles()).toBe(0);
  });

  test("shades as three.js does, and gives the lights back when disposed", async () => {
    const { runtime, shoot } = await openStage(backend);
    const { scene } = runtime;
    const normalMap = new DataTexture(new Uint8Array([190, 128, 230, 255, 70, 100, 230, 255]), 2, 1);
    normalMap.needsUpdate = true;
    addWall(runtime, new MeshStandardMaterial({ roughness: 0.5, metalness: 0.2, normalMap }));
    place(new DirectionalLight(0x4060ff, 0.4), scene, 1, 2, 3);
    place(new PointLight(0xff8040, 30, 7), scene, -2, 3, 2);
    place(new PointLight(0x40ff80, 3, 0, 1), scene, 6, 6, 1);
    place(new SpotLight(0xffffff, 60, 20, 0.5, 0.4), scene, 3, -6, 5);
    const lights = manageLights(runtime, { shadow: false });
    const managed = await shoot();
    const compiles = countCompiles(runtime);
    lights.dispose();
    expect(differences(managed, await shoot())).toBe(0);
    expect(compiles()).toBeGreaterThan(0);
    expect(managed.at(-2, 3)[0]).toBeGreaterThan(200);
  });

  test("the sun's shadow holds still as the camera slides, and as the origin moves", async () => {
    const { runtime, shoot } = await openStage(backend);
    const { scene, camera } = runtime;
    // A texel is five pixels, and no whole number of them.
    const lights = manageLights(runtime, { shadow: { distance: 60, resolution: 160 } });
    const wall = addWall(runtime);
    const sun = place(new DirectionalLight(0xffffff, 3), scene, 1, 0.7, 2);
    sun.castShadow = true;
    const unseen = new MeshBasicMaterial({ colorWrite: false, depthWrite: false });
    const caster = place(new Mesh(new BoxGeometry(5, 5, 1), unseen), scene, 2, 1.4, 4);
    caster.castShadow = true;
    caster.rotation.z = 0.5;
    const first = await shoot();
    expect([first.at(0, 0)[0], first.at(7, 0)[0] > 200]).toEqual([0, true]);
    const softPixels = ({ image }) => image.data.filter((value) => value > 20 && value < 200).length / 3;
    expect(softPixels(first)).toBeGreaterThan(1000);

    for (const shift of [1, 3, 12, 27]) {
      camera.position.x = shift / 10;
      expect(differences(first, await shoot(), { shift })).toBe(0);
    }
    runtime.on("origin", (shift) => [wall, caster].map(({ position }) => position.add(shift)));
    runtime.setOrigin({ x: 33.33, y: -7.77, z: 5.55 });
    expect(differences(first, await shoot(), { shift: 27 })).toBe(0);

    const compiles = countCompiles(runtime);
    camera.position.x -= 2.7;
    lights.setShadow({ resolution: 512 });
    const sharper = await shoot();
    expect(sharper.at(0, 0)[0]).toBe(0);
    expect(softPixels(sharper)).toBeLessThan(softPixels(first) / 2);
    sun.castShadow = false;
    expect((await shoot()).at(0, 0)).toEqual(first.at(7, 0));
    expect(compiles()).toBe(0);
  });
});

test("bad options are refused, and leave nothing behind", async () => {
  const { runtime } = await openStage("webgl2");
  const { drawingPipeline } = runtime.renderer;
  expect(() => manageLights(runtime, { points: 1.5 })).toThrow("points is 1.5");
  expect(() => manageLights(runtime, { shadow: { resolution: 1e5 } })).toThrow("from 64 to 8192");
  expect(runtime.renderer.drawingPipeline).toBe(drawingPipeline);
  const lights = manageLights(runtime, { shadow: false });
  expect(() => lights.setShadow({ distance: 9 })).toThrow("shadow: false");
  expect(() => manageLights(runtime)).toThrow("in use on this runtime already");
  lights.dispose();
  expect(() => manageLights(runtime).setShadow({ distance: Number.NaN })).toThrow("distance is NaN");
});
