import { once } from "node:events";
import * as THREE from "three";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { startStreamer } from "../../src/server/stream/index.ts";
import { deserializeFrame } from "../../src/shared/stream/index.ts";
import { eventually } from "./support/processes.ts";

async function openStudio(options = {}) {
  const warnings = [];
  const streamer = await startStreamer({
    port: 0,
    onWarning: ({ message }) => warnings.push(message),
    ...options,
  });
  onTestFinished(() => streamer.close());
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(90, 2, 1, 100);
  camera.position.z = 8;

  async function join(query = "") {
    const socket = new WebSocket(streamer.url + query);
    const frames = [];
    socket.on("message", (bytes) => frames.push(deserializeFrame(bytes)));
    await once(socket, "open");
    /** Sends the scene, and gives the frame that this client gets for it. */
    const next = async (view = camera, sendOptions) => {
      const arrival = new Promise((resolve) => socket.once("message", resolve));
      streamer.send(scene, view, sendOptions);
      await arrival;
      return frames.at(-1);
    };
    return { socket, frames, next };
  }
  return { streamer, scene, camera, warnings, join };
}

const box = (options) => new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial(options));
const translation = ({ transforms }, instance = 0) => [3, 7, 11].map((at) => transforms[16 * instance + at]);
const close = (numbers) => numbers.map((number) => expect.closeTo(number, 4));

test.each([THREE.WebGLCoordinateSystem, THREE.WebGPUCoordinateSystem])(
  "cameras go out row-major, with Y down and a depth of 0 to 1 (system %i)",
  async (coordinateSystem) => {
    const { camera, join } = await openStudio();
    Object.assign(camera, { coordinateSystem }).updateProjectionMatrix();
    const { next } = await join();
    const { viewports, bloom } = await next(camera, { bloom: { intensity: 2 } });
    expect(viewports).toMatchObject([{ x: 0, y: 0, width: 1440, height: 720 }]);
    expect([...viewports[0].view]).toEqual(close([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, -8, 0, 0, 0, 1]));
    expect([...viewports[0].projection]).toEqual(
      close([0.5, 0, 0, 0, 0, -1, 0, 0, 0, 0, -100 / 99, -100 / 99, 0, 0, -1, 0]),
    );
    expect(bloom).toEqual({ enabled: true, threshold: 1, intensity: 2, softKnee: 0.5 });
  },
);

test("meshes, instances, materials, textures and lights of a scene become a frame", async () => {
  const { scene, warnings, join } = await openStudio();
  const map = new THREE.DataTexture(Uint8Array.of(255, 0, 0, 255, 55, 0, 0, 55), 1, 2);
  map.flipY = true;
  map.repeat.set(3, 4);
  const crowd = new THREE.InstancedMesh(
    new THREE.PlaneGeometry(),
    new THREE.MeshBasicMaterial({ map, side: THREE.DoubleSide }),
    4,
  );
  for (const [index, color] of [0xff0000, 0x0000ff, 0xff0000, 0x0000ff].entries()) {
    crowd.setMatrixAt(index, new THREE.Matrix4().makeTranslation(index, 0, 0));
    crowd.setColorAt(index, new THREE.Color(color));
  }
  crowd.count = 3;
  const parent = new THREE.Group().add(crowd);
  parent.position.y = 5;
  const faces = box();
  faces.material = [new THREE.MeshLambertMaterial({ transparent: true, opacity: 0.5, side: THREE.BackSide })];
  const spot = new THREE.SpotLight(0xff0000, 3, 20, 0.5, 0.5);
  const unseen = Object.assign(box(), { visible: false });
  scene.add(
    parent,
    faces,
    unseen,
    spot,
    new THREE.HemisphereLight(0xffffff, 0),
    new THREE.Points(),
    new THREE.Points(),
  );

  const { groups, resources, lights } = await (await join()).next();
  expect(groups.map(({ pass, indexCount, materials }) => [pass, indexCount, [...materials]])).toEqual([
    ["double-sided", 6, [0, 1, 0]],
    ["transparent", 6, [2]],
  ]);
  expect(translation(groups[0], 2)).toEqual([2, 5, 0]);
  expect(resources.materials).toMatchObject([
    { color: [1, 0, 0], unlit: 1, texture: 0, uvScale: [3, 4] },
    { color: [0, 0, 1] },
    { opacity: 0.5, unlit: 0, texture: -1 },
  ]);
  expect([...resources.textures[0].pixels]).toEqual([128, 0, 0, 55, 255, 0, 0, 255]);
  // The box's +X face, turned inwards.
  const { vertices, indices } = resources.meshes[1];
  const corners = [...indices.subarray(0, 3)].map((index) =>
    new THREE.Vector3().fromArray(vertices, 8 * index),
  );
  expect([
    vertices.length,
    vertices[3],
    new THREE.Triangle(...corners).getNormal(new THREE.Vector3()).x,
  ]).toEqual([32, -1, -1]);
  expect(lights).toMatchObject([
    { type: "spot", direction: [0, -1, 0], intensity: 3, range: 20, innerAngle: 0.25, outerAngle: 0.5 },
    { type: "hemisphere", direction: close([0, -1, 0]), color: [1, 1, 1] },
    { type: "hemisphere", direction: [0, 1, 0], color: [0, 0, 0] },
  ]);
  expect(warnings).toEqual([expect.stringContaining("Points cannot be streamed")]);
});

test("resources go to each new client, again when they change, and are removed when long unused", async () => {
  const { scene, join } = await openStudio();
  const [kept, passing] = [box(), box()];
  scene.add(kept, passing);
  const first = await join();
  expect((await first.next()).resources.meshes).toHaveLength(2);
  kept.position.x = 3;
  const moved = await first.next();
  expect([moved.resources, translation(moved.groups[0])]).toEqual([undefined, [3, 0, 0]]);

  kept.material.color.set(0x00ff00);
  expect((await first.next()).resources).toMatchObject({ meshes: [], materials: [{ color: [0, 1, 0] }, {}] });
  passing.geometry.scale(2, 2, 2);
  expect((await first.next()).resources).toMatchObject({ meshes: [{ id: 1 }], materials: [] });

  const late = await join();
  await eventually(() =>
    expect(late.frames).toMatchObject([{ id: 4, resources: { meshes: [{}, {}], materials: [{}, {}] } }]),
  );
  passing.removeFromParent();
  for (let frame = 0; frame < 125; frame++) await first.next();
  const removals = first.frames.slice(4).flatMap(({ resources }) => resources?.meshes ?? []);
  expect(removals).toEqual([{ id: 1, vertices: new Float32Array(0), indices: new Uint32Array(0) }]);
});

test("a client that stops reading is sent a few frames, holds up no other, and then gets the last with all that it missed", async () => {
  const { streamer, scene, join } = await openStudio();
  const [slow, quick] = [await join(), await join()];
  const [slowClient] = streamer.clients;
  slow.socket.pause();
  for (let frame = 0; frame < 100; frame++) {
    if (frame === 70) scene.add(box());
    await quick.next();
  }
  expect(slowClient.framesSent).toBeLessThanOrEqual(32);
  slow.socket.resume();
  await eventually(() =>
    expect(slow.frames.at(-1)).toMatchObject({ id: 100, resources: { meshes: [{ id: 0 }] } }),
  );
  expect([slow.frames.length + slowClient.framesDropped, quick.frames.length]).toEqual([100, 100]);
});

test("input comes back with its client, whose size and keys a view of its own can use", async () => {
  const { streamer, camera, join } = await openStudio();
  const heard = [];
  const stop = streamer.on("input", () => heard.push("A listener that was removed."));
  stop();
  streamer.on("input", (input, client) => heard.push([input.type, [...client.keys]]));
  const { socket, next } = await join();
  const key = (type) => JSON.stringify({ type, code: "KeyW", key: "w" });
  for (const text of ["nonsense", '{"type":"resize","width":300,"height":200}', key("keydown"), key("keyup")])
    socket.send(text);
  await eventually(() =>
    expect(heard).toEqual([
      ["resize", []],
      ["keydown", ["KeyW"]],
      ["keyup", []],
    ]),
  );
  const { viewports } = await next(({ width, height }) => [
    { camera, x: width / 2, width: width / 2, height },
  ]);
  expect(viewports).toMatchObject([{ x: 150, y: 0, width: 150, height: 200 }]);

  socket.send("x".repeat(2000));
  await new Promise((resolve) => streamer.on("leave", resolve));
  expect(streamer.clients.size).toBe(0);
});

test("a wrong token, a full house and bad arguments are refused", async () => {
  const { streamer, scene, join } = await openStudio({ token: "open", maxClients: 1 });
  await expect(join("?token=shut")).rejects.toThrow("401");
  expect(() => streamer.send(scene)).toThrow("has no camera");
  expect(() => streamer.send()).toThrow("no scene");
  await join("?token=open");
  await expect(join("?token=open")).rejects.toThrow("503");
  await expect(startStreamer({ port: Number(new URL(streamer.url).port) })).rejects.toMatchObject({
    code: "port-in-use",
  });
});
