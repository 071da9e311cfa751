import fc from "fast-check";
import {
  Group,
  OrthographicCamera,
  PerspectiveCamera,
  Plane,
  PointLight,
  Ray,
  Raycaster,
  SpotLight,
  Vector2,
  Vector3,
  WebGLCoordinateSystem,
  WebGPUCoordinateSystem,
} from "three/webgpu";
import { describe, expect, test } from "vitest";
import { FrozenView } from "../../src/main/frozen-view.ts";
import { LightChoice } from "../../src/main/scene/light-choice.ts";
import { ShadowFit } from "../../src/main/scene/shadow-fit.ts";

const SIZE = { width: 800, height: 400, pixelRatio: 2 };
const GROUND = new Plane(new Vector3(0, 1, 0), 0);
const RUNS = { seed: 7, numRuns: 200 };

function viewOf(camera, origin = new Vector3()) {
  const view = new FrozenView();
  view.freeze(camera, SIZE, origin);
  return view;
}

const between = (min, max) => fc.integer({ min: 100 * min, max: 100 * max }).map((value) => value / 100);
const vector = (reach) =>
  fc.tuple(...Array(3).fill(between(-reach, reach))).map((xyz) => new Vector3(...xyz));
const perspective = () => new PerspectiveCamera(60, 2, 0.1, 500);
const orthographic = () => new OrthographicCamera(-20, 20, 10, -10, -5, 500);
const anyCamera = fc
  .record({
    make: fc.constantFrom(perspective, orthographic),
    coordinateSystem: fc.constantFrom(WebGLCoordinateSystem, WebGPUCoordinateSystem),
    _reversedDepth: fc.boolean(),
    zoom: between(0.5, 3),
    at: vector(100),
    turn: vector(3),
  })
  .map(({ make, at, turn, ...settings }) => {
    const camera = Object.assign(make(), settings);
    camera.updateProjectionMatrix();
    camera.rotation.setFromVector3(turn);
    new Group().add(camera).position.copy(at);
    return camera;
  });

describe("the view", () => {
  test("a point on a pixel's ray projects to that pixel, and one behind it to nothing", () => {
    const property = fc.property(
      anyCamera,
      vector(1e7),
      between(0, 800),
      between(0, 400),
      (camera, origin, x, y) => {
        const view = viewOf(camera, origin);
        const ray = view.toRay(x, y, new Ray());
        const point = ray.at(30, new Vector3());
        expect(view.toScreen(point, new Vector2()).distanceTo({ x, y })).toBeLessThan(1e-3);
        expect(view.toScreen(ray.at(-0.01, new Vector3()), new Vector2())).toBe(null);

        const reference = new Raycaster();
        reference.setFromCamera(new Vector2(x / 400 - 1, 1 - y / 200), camera);
        expect(reference.ray.direction.distanceTo(ray.direction)).toBeLessThan(1e-6);
        const clip = point.sub(origin).applyMatrix4(view.viewProjectionMatrix);
        expect(
          reference.ray.distanceToPoint(clip.applyMatrix4(view.inverseViewProjectionMatrix)),
        ).toBeLessThan(1e-4);
      },
    );
    fc.assert(property, RUNS);
  });

  test.each([perspective, orthographic])("a plane that is parallel or behind gives nothing", (make) => {
    const camera = make();
    camera.position.y = 20;
    const toGround = (y) => viewOf(camera).toPlane(400, y, GROUND, new Vector3());
    // Turning leaves a level ray a rounding error away from level.
    camera.rotation.set(-Math.PI, 0.3, Math.PI);
    expect([toGround(200), toGround(0), toGround(Number.NaN)]).toEqual([null, null, null]);
    camera.rotation.set(-Math.PI / 4, 0, 0);
    expect(toGround(200).distanceTo({ x: 0, y: 0, z: -20 })).toBeLessThan(1e-9);
    camera.rotation.set(Math.PI / 4, 0, 0);
    expect(toGround(200)).toBe(null);
    expect(viewOf(camera).toScreen({ x: Number.NaN, y: 30, z: -10 }, new Vector2())).toBe(null);
  });
});

describe("the choice of lights", () => {
  const view = viewOf(perspective());
  function lightAt(x, z, intensity = 1, light = new PointLight(0xffffff, 1, 5)) {
    light.position.set(x, 0, z);
    light.updateMatrixWorld();
    return Object.assign(light, { intensity });
  }
  /** One frame. Returns the weight of each of `lights`. */
  function weigh(choice, lights, step = 0.25) {
    for (const light of lights) choice.offer(light, view);
    choice.settle(step);
    return lights.map((light) => choice.shown.find((shown) => shown.light === light)?.weight ?? 0);
  }

  test("prefers the bright, the near and the central, and never what cannot be seen", () => {
    const winner = (...lights) => weigh(new LightChoice(1), lights).indexOf(1);
    expect(winner(lightAt(0, -20), lightAt(0, -20, 2))).toBe(1);
    expect(winner(lightAt(0, -20), lightAt(0, -10))).toBe(1);
    expect(winner(lightAt(15, -20), lightAt(0, -25))).toBe(1);
    expect(winner(lightAt(0, 6, 1e6), lightAt(0, -20, 0), lightAt(0, -20, Number.NaN))).toBe(-1);
    expect(winner(lightAt(0, 4))).toBe(0);
    const spot = lightAt(0, 4, 1, new SpotLight(0xffffff, 1, 20, 0.3));
    expect(winner(spot)).toBe(0);
    spot.target.position.z = 9;
    spot.target.updateMatrixWorld();
    expect(winner(spot)).toBe(-1);
  });

  test("two flickering torches do not take turns", () => {
    const choice = new LightChoice(1);
    const torches = [lightAt(-1, -9), lightAt(1, -9)];
    for (let frame = 0; frame < 20; frame++) {
      torches[frame % 2].intensity = 1.1;
      torches[1 - (frame % 2)].intensity = 0.9;
      expect(weigh(choice, torches)).toEqual([1, 0]);
    }
  });

  test("a flash shows at once, and the light that it displaces fades out and back", () => {
    const choice = new LightChoice(1);
    const [torch, flash] = [lightAt(0, -9), lightAt(0, -9, 50)];
    weigh(choice, [torch]);
    expect([1, 2].map(() => weigh(choice, [torch, flash]))).toEqual([
      [0.75, 1],
      [0.5, 1],
    ]);
    expect([1, 2].flatMap(() => weigh(choice, [torch]))).toEqual([0.75, 1]);
  });

  test("whatever happens, the highest priorities are chosen and the shader's room is enough", () => {
    const frames = fc.array(fc.array(fc.integer({ min: -1, max: 4 }), { minLength: 12, maxLength: 12 }));
    const property = fc.property(fc.integer({ min: 0, max: 4 }), frames, (places, priorities) => {
      const choice = new LightChoice(places);
      const lights = Array.from({ length: 12 }, (_, i) => lightAt(i - 6, -20, 1 + i));
      for (const frame of priorities) {
        for (const [i, light] of lights.entries()) light.userData.priority = frame[i];
        weigh(
          choice,
          lights.filter((_, i) => frame[i] >= 0),
        );
        const best = frame.filter((priority) => priority >= 0).sort((a, b) => b - a);
        expect(choice.chosen.map(({ priority }) => priority)).toEqual(best.slice(0, places));
        expect(choice.shown.length).toBeLessThanOrEqual(2 * places);
      }
    });
    fc.assert(property, RUNS);
  });
});

test("the shadow map covers the view, keeps its size as the camera turns, and moves by whole texels", () => {
  const settings = { distance: 40, resolution: 256 };
  const anySun = fc.oneof(fc.constant(new Vector3(0, 1, 0)), vector(1)).filter((way) => way.length() > 0.1);
  const property = fc.property(anyCamera, anySun, vector(3), (camera, way, change) => {
    const fit = new ShadowFit();
    const toSun = way.clone().normalize();
    fit.update(viewOf(camera), toSun, settings);
    const [radius, centre] = [fit.radius, fit.centre.clone()];
    camera.position.add(change);
    camera.rotation.setFromVector3(change);
    const view = viewOf(camera);
    fit.update(view, toSun, settings);
    const inMap = (point, from) => point.clone().sub(from).applyMatrix4(fit.axes.clone().invert());

    expect(fit.radius).toBe(radius);
    for (const texels of inMap(fit.centre, centre).multiplyScalar(128 / radius)) {
      expect(texels).toBeCloseTo(Math.round(texels), 5);
    }
    const forward = camera.getWorldDirection(new Vector3());
    for (const [x, y] of [
      [0, 0],
      [800, 0],
      [0, 400],
      [800, 400],
    ]) {
      const ray = view.toRay(x, y, new Ray());
      for (const depth of [0.1, 40]) {
        const corner = ray.at(depth / ray.direction.dot(forward), new Vector3());
        expect(inMap(corner, fit.centre).length()).toBeLessThan(radius);
      }
    }
  });
  fc.assert(property, RUNS);
});
