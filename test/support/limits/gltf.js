import { times } from "./inputs.js";

export const gltfOf = (parts) => Buffer.from(JSON.stringify({ asset: { version: "2.0" }, ...parts }));

/** An accessor with no buffer holds zeros, however many it asks for. */
export const zeros = (count) => ({
  type: "VEC3",
  componentType: 5126,
  count,
  min: [0, 0, 0],
  max: [0, 0, 0],
});

export const chainOf = (depth) =>
  gltfOf({ nodes: times(depth, (index) => (index + 1 < depth ? { children: [index + 1] } : {})) });

/** A mesh and a node for each triangle, all in one list of vertices, as some exporters write. */
export function manyMeshes(count) {
  const positions = Float32Array.from(times(count, (x) => [x, 0, 0, x, 0, 1, x + 1, 0, 0]).flat());
  const indices = Uint32Array.from(times(3 * count, (index) => index));
  const data = Buffer.concat([positions, indices].map(({ buffer }) => Buffer.from(buffer)));
  return gltfOf({
    buffers: [
      { byteLength: data.length, uri: `data:application/gltf-buffer;base64,${data.toString("base64")}` },
    ],
    bufferViews: [{ buffer: 0, byteLength: data.length }],
    accessors: [
      { ...zeros(3 * count), bufferView: 0, max: [count, 0, 1] },
      ...times(count, (index) => ({
        ...{ type: "SCALAR", componentType: 5125, count: 3, bufferView: 0 },
        byteOffset: positions.byteLength + 12 * index,
      })),
    ],
    meshes: times(count, (index) => ({ primitives: [{ attributes: { POSITION: 0 }, indices: 1 + index }] })),
    nodes: times(count, (mesh) => ({ mesh })),
  });
}
