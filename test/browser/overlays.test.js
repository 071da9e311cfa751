import {
  Box3,
  BoxGeometry,
  Group,
  Mesh,
  MeshBasicMaterial,
  PerspectiveCamera,
  Plane,
  Vector3,
} from "three/webgpu";
import { describe, expect, test } from "vitest";
import { EXTRAPOLATED, interpolated } from "../../src/main/poses/motion.ts";
import { Pose } from "../../src/main/poses/pose.ts";
import { createDebugLines, createLabels } from "../../src/main/scene/index.ts";
import { place } from "./scene-stage.js";
import { addCanvas, BACKENDS, isGreen, isRed, openStage, square } from "./stage.js";

/** Where the label points, in the stage's metres. Null if it is hidden. */
function anchorOf({ element }, { canvas }) {
  const { left, width, bottom } = element.getBoundingClientRect();
  const corner = canvas.getBoundingClientRect();
  const [x, y] = [left + width / 2 - corner.left - canvas.clientLeft, bottom - corner.top - canvas.clientTop];
  return width === 0 ? null : { x: Math.round(x - 100) / 10, y: Math.round(100 - y) / 10 };
}

describe.each(BACKENDS)("on %s", (backend) => {
  test("picking agrees with the picture, and holds until the next frame", async () => {
    const camera = new PerspectiveCamera(50, 1, 0.5, 100);
    const { runtime, shoot } = await openStage(backend, { camera, maxPixelRatio: 0.5 });
    place(camera, place(new Group(), runtime.scene, 1, 0), 3, -6, 20).lookAt(0, 0, 0);
    runtime.setOrigin({ x: 5e6, y: 0, z: 0 });
    const { geometry, material } = square();
    place(new Mesh(geometry, material), runtime.scene, -4, 3);
    const world = new Vector3(5e6 - 4, 3, 0);
    camera.position.y += 3;
    const early = runtime.projectWorldToScreen(world);
    camera.position.y -= 3;
    let inFirstFrame;
    runtime.on("frame", () => {
      inFirstFrame ??= runtime.projectWorldToScreen(world);
    });
    // The first frame gives the camera the back end's depth range.
    await shoot();
    expect(early.distanceTo(inFirstFrame)).toBeGreaterThan(10);
    const drawn = (await shoot()).box();

    camera.position.x += 5;
    const { x, y } = runtime.projectWorldToScreen([world.x, world.y, world.z]);
    expect(Math.hypot(x - (100 + 10 * drawn.x), y - (100 - 10 * drawn.y))).toBeLessThan(1.5);
    expect(inFirstFrame.distanceTo({ x, y })).toBeLessThan(1e-6);
    const ground = new Plane(new Vector3(0, 0, 1), 0);
    expect(runtime.screenPointToPlane(x, y, ground).distanceTo(world)).toBeLessThan(1e-6);
    await shoot();
    expect(runtime.projectWorldToScreen(world).x).toBeLessThan(x - 20);
  });

  test("debug lines last one frame, with or without depth test", async () => {
    const { runtime, shoot } = await openStage(backend);
    const lines = createDebugLines(runtime);
    const cover = new Mesh(new BoxGeometry(4, 4, 1), new MeshBasicMaterial({ color: 0x0000ff }));
    place(cover, runtime.scene, 0.05, 0.05, 2);
    lines.line([-5, 1.05, 0], Float32Array.of(5, 1.05, 0), { color: 0xff0000 });
    lines.line({ x: -5, y: -1.05, z: 0 }, { x: 5, y: -1.05, z: 0 }, { color: 0x00ff00, depthTest: false });
    lines.line({ x: Number.NaN, y: 0, z: 0 }, { x: 0, y: 0, z: 0 });
    let picture = await shoot();
    expect([picture.at(4, 1.05), picture.at(0, 1.05), picture.at(0, -1.05)]).toEqual([
      [255, 0, 0],
      [0, 0, 255],
      [0, 255, 0],
    ]);
    expect((await shoot()).box((red, green) => red + green > 0)).toBe(null);

    // More than the first buffers hold, and far from the origin.
    runtime.setOrigin([7e6, 0, 0]);
    runtime.camera.position.x = 0;
    lines.bounds(new Box3(new Vector3(7e6 + 3.05, 3.05, 0), new Vector3(7e6 + 6.05, 5.05, 1)), {
      color: "red",
    });
    lines.bounds(cover, { color: 0x00ff00, depthTest: false });
    picture = await shoot();
    expect(picture.box(isRed)).toEqual({ x: 4.55, y: 4.05, width: 3.1, height: 2.1 });
    expect(picture.box(isGreen)).toEqual({ x: 0.05, y: 0.05, width: 4.1, height: 4.1 });
    expect(picture.at(4.5, 4)).toEqual([0, 0, 0]);
    lines.dispose();
    expect(runtime.scene.children).toEqual([cover]);
  });
});

test("a label follows an object, hides with it, and shows text as text", async () => {
  const canvas = addCanvas("width:200px;height:200px;margin:31px 17px;border:3px solid");
  const { runtime, shoot } = await openStage("webgl2", { canvas });
  const labels = createLabels(runtime);
  const parent = place(new Group(), runtime.scene, 1, 1);
  const object = place(new Group(), parent, 2, 0);
  const label = labels.add(object, "<b>Ann</b>", { offset: [0, 2, 0], maxDistance: 60 });
  const seen = async () => (await shoot()) && anchorOf(label, runtime);
  const stop = runtime.on("frame", () => parent.position.x++);
  expect(await seen()).toEqual({ x: 4, y: 3 });
  stop();
  label.text += "<i>";
  expect([label.element.textContent, label.element.childElementCount]).toEqual(["<b>Ann</b><i>", 0]);

  const hidings = [
    [parent, "visible", false],
    [label, "visible", false],
    [parent, "parent", null],
    [object.position, "z", 51],
    [object.position, "z", -11],
    [object.position, "x", 45],
  ];
  for (const [owner, key, value] of hidings) {
    const former = owner[key];
    owner[key] = value;
    expect(await seen(), key).toBe(null);
    owner[key] = former;
    expect(await seen()).toEqual({ x: 4, y: 3 });
  }
  canvas.style.marginLeft = "60px";
  await expect.poll(seen).toEqual({ x: 4, y: 3 });
  expect(() => labels.add({ id: 3 }, "")).toThrow("nothing that it can follow");
  const fixed = labels.add([2, -1, 0], "Here");
  expect((await shoot()) && anchorOf(fixed, runtime)).toEqual({ x: 2, y: -1 });
  fixed.dispose();
  label.dispose();
  expect(labels.element.childElementCount).toBe(0);
  await runtime.dispose();
  expect(labels.element.isConnected).toBe(false);
});

test.each([
  ["interpolated", interpolated(0.05)],
  ["extrapolated", EXTRAPOLATED],
])("a label stays on the picture of an %s entity, which trails its pose", async (_name, rule) => {
  const { runtime, shoot, addChannel } = await openStage("webgl2");
  const { layer, writer, put } = addChannel({ rule });
  layer.draw(0, square());
  const source = { layer, pose: (id, out) => (layer.readPose(id, out) ? out : null) };
  const label = createLabels(runtime).add({ source, id: 7 }, "Seven");
  let widestGap = 0;
  for (let frame = 0; frame < 16; frame++) {
    const time = 1000 + 25 * frame;
    if (frame % 2 === 0) {
      writer.setTime(time);
      put(7, { x: frame - 8, y: frame % 4, vy: frame === 0 ? 0 : 3 });
      if (frame === 10) writer.teleport(writer.find(7));
      writer.commit();
    }
    const drawn = (await shoot(time)).box();
    const { x, y } = anchorOf(label, runtime);
    expect(Math.hypot(x - drawn.x, y - drawn.y), `frame ${frame}`).toBeLessThan(0.15);
    widestGap = Math.max(widestGap, Math.abs(source.pose(7, new Pose()).position.x - drawn.x));
  }
  expect(widestGap).toBeGreaterThan(1.5);
  writer.remove(writer.find(7));
  writer.commit();
  await shoot(2000);
  expect(anchorOf(label, runtime)).toBe(null);
});
