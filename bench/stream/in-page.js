// The baseline: the socket is the page's, and each animation frame copies the newest message into an
// InstancedMesh. It knows this scene (one mesh, one viewport, two lights), and skips all else that a frame may hold.

import * as THREE from "three/webgpu";
import { deserializeFrame } from "../../src/shared/stream/index.ts";

export function drawInPage(runtime, url, onFrame) {
  const socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
  const { scene, camera } = runtime;
  const [sun, sky] = [new THREE.DirectionalLight(), new THREE.AmbientLight()];
  let first;
  let newest;
  let mesh;
  let colors;
  socket.onmessage = ({ data }) => {
    first ??= data;
    newest = data;
  };

  function setUp({ resources, groups, lights, viewports }) {
    const [{ vertices, indices }] = resources.meshes;
    const data = new THREE.InterleavedBuffer(vertices, 8);
    const geometry = new THREE.BufferGeometry()
      .setIndex(new THREE.BufferAttribute(indices, 1))
      .setAttribute("position", new THREE.InterleavedBufferAttribute(data, 3, 0))
      .setAttribute("normal", new THREE.InterleavedBufferAttribute(data, 3, 3));
    const material = new THREE.MeshStandardMaterial({ roughness: resources.materials[0].roughness });
    mesh = new THREE.InstancedMesh(geometry, material, groups[0].materials.length);
    mesh.setColorAt(0, new THREE.Color());
    mesh.frustumCulled = false;
    colors = new Float32Array(resources.materials.flatMap(({ color }) => color));
    [sun.intensity, sky.intensity] = lights.map(({ intensity }) => intensity);
    sun.position.fromArray(lights[0].direction).negate();
    scene.add(mesh, sun, sky);
    camera.fov = 2 * THREE.MathUtils.radToDeg(Math.atan(-1 / viewports[0].projection[5]));
    camera.updateProjectionMatrix();
  }

  runtime.on("frame", () => {
    if (newest === undefined) return;
    if (mesh === undefined) setUp(deserializeFrame(first));
    const { id, groups, viewports } = deserializeFrame(newest);
    newest = undefined;
    camera.matrix.fromArray(viewports[0].view).transpose().invert();
    camera.matrix.decompose(camera.position, camera.quaternion, camera.scale);
    copyInstances(groups[0], colors, mesh.instanceMatrix.array, mesh.instanceColor.array);
    mesh.instanceMatrix.needsUpdate = mesh.instanceColor.needsUpdate = true;
    onFrame({ id });
  });
}

function copyInstances({ transforms, materials }, colors, matrices, tints) {
  for (let instance = 0; instance < materials.length; instance++) {
    const at = 16 * instance;
    for (let row = 0; row < 4; row++) {
      matrices[at + row] = transforms[at + 4 * row];
      matrices[at + row + 4] = transforms[at + 4 * row + 1];
      matrices[at + row + 8] = transforms[at + 4 * row + 2];
      matrices[at + row + 12] = transforms[at + 4 * row + 3];
    }
    const from = 3 * materials[instance];
    tints[3 * instance] = colors[from];
    tints[3 * instance + 1] = colors[from + 1];
    tints[3 * instance + 2] = colors[from + 2];
  }
}
