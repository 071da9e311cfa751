// The baselines: what a page does without Skein. Both are spared the cost of receiving.

import { DynamicDrawUsage, InstancedMesh, Object3D } from "three/webgpu";
import { Crowd } from "./crowd.js";

const RECORD = 100;
const PER_DATAGRAM = 12;

/** One tick of `adr` datagrams. */
function encodeTick(count) {
  const crowd = new Crowd(count);
  const motion = new Float32Array(9);
  return Array.from({ length: Math.ceil(count / PER_DATAGRAM) }, (_, index) => {
    const first = index * PER_DATAGRAM;
    const view = new DataView(new ArrayBuffer(RECORD * Math.min(PER_DATAGRAM, count - first)));
    for (let at = 0, id = first; at < view.byteLength; at += RECORD, id++) {
      const [x, , z, vx, , vz] = crowd.read(id, 1, motion);
      view.setInt32(at, id, true);
      view.setFloat64(at + 4, x, true);
      view.setFloat64(at + 20, z, true);
      view.setInt16(at + 28, 100 * vx, true);
      view.setInt16(at + 32, 100 * vz, true);
    }
    return view.buffer;
  });
}

/** The usual way: records become objects in a map, and an `Object3D` composes each matrix. */
function usual(mesh) {
  const entities = new Map();
  const dummy = new Object3D();
  return {
    receive(datagram, time) {
      const view = new DataView(datagram);
      for (let at = 0; at < view.byteLength; at += RECORD) {
        const identity = view.getUint32(at + 44, true);
        entities.set(view.getInt32(at, true), {
          time,
          position: [
            view.getFloat64(at + 4, true),
            view.getFloat64(at + 12, true),
            view.getFloat64(at + 20, true),
          ],
          velocity: [
            view.getInt16(at + 28, true) / 100,
            view.getInt16(at + 30, true) / 100,
            view.getInt16(at + 32, true) / 100,
          ],
          kind: identity >>> 24,
          owner: (identity >>> 8) & 0xffff,
          payload: new Uint32Array(datagram, at + 44, 14),
        });
      }
    },
    move(now) {
      let index = 0;
      for (const { time, position, velocity } of entities.values()) {
        const seconds = (now - time) / 1000;
        dummy.position.set(
          position[0] + velocity[0] * seconds,
          position[1] + velocity[1] * seconds,
          position[2] + velocity[2] * seconds,
        );
        dummy.updateMatrix();
        mesh.setMatrixAt(index++, dummy.matrix);
      }
    },
  };
}

/** The least that main can do: ids as indices, one typed array, three floats of each matrix, no blending. */
function tuned(mesh) {
  const state = new Float64Array(7 * mesh.count);
  const matrices = mesh.instanceMatrix.array;
  return {
    receive(datagram, time) {
      const view = new DataView(datagram);
      for (let at = 0; at < datagram.byteLength; at += RECORD) {
        const to = 7 * view.getInt32(at, true);
        for (let axis = 0; axis < 3; axis++) {
          state[to + axis] = view.getFloat64(at + 4 + 8 * axis, true);
          state[to + 3 + axis] = view.getInt16(at + 28 + 2 * axis, true) / 100;
        }
        state[to + 6] = time;
      }
    },
    move(now) {
      for (let from = 0, to = 12; from < state.length; from += 7, to += 16) {
        const seconds = (now - state[from + 6]) / 1000;
        matrices[to] = state[from] + state[from + 3] * seconds;
        matrices[to + 1] = state[from + 1] + state[from + 4] * seconds;
        matrices[to + 2] = state[from + 2] + state[from + 5] * seconds;
      }
    },
  };
}

/** Returns the mesh, and a function that does one frame's work for it. */
export function inPageCrowd(style, { geometry, material }, count, updatesPerSecond) {
  const mesh = new InstancedMesh(geometry, material, count);
  mesh.instanceMatrix.setUsage(DynamicDrawUsage);
  mesh.frustumCulled = false;
  const client = { usual, tuned }[style](mesh);
  const datagrams = encodeTick(count);
  let next = 0;
  for (const datagram of datagrams) client.receive(datagram, performance.now());

  function update({ time, delta }) {
    // However slow the frame, no entity is parsed twice for it: a browser would drop the excess.
    const due = Math.min(datagrams.length, Math.round((updatesPerSecond * delta) / PER_DATAGRAM));
    for (let done = 0; done < due; done++) client.receive(datagrams[next++ % datagrams.length], time);
    client.move(time);
    mesh.instanceMatrix.needsUpdate = true;
  }
  return { mesh, update };
}
