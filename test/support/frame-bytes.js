// Scene frames written number by number from the format's description, with none of Skein's code.

const numbers = (setter) => (list) => {
  const view = new DataView(new ArrayBuffer(4 * list.length));
  for (const [at, number] of list.entries()) view[setter](4 * at, number, true);
  return Buffer.from(view.buffer);
};
export const u32 = (...list) => numbers("setUint32")(list.flat());
export const f32 = (...list) => numbers("setFloat32")(list.flat(3));

/** Each part is bytes already. `resources` is `{ meshes, textures, materials }`. */
export function frameBytes({ id = 1, viewports = [viewport()], resources, lights = [], groups = [], bloom }) {
  const { meshes = [], textures = [], materials = [] } = resources ?? {};
  const counts = u32(meshes.length, textures.length, materials.length);
  return Buffer.concat([
    u32(id, (resources ? 1 : 0) + (bloom ? 2 : 0), viewports.length, lights.length, groups.length),
    ...viewports,
    ...(resources ? [counts, ...meshes, ...textures, ...materials] : []),
    ...lights,
    ...groups,
    ...(bloom ? [u32(bloom.enabled ?? 1), f32(bloom.threshold, bloom.intensity, bloom.knee ?? 0)] : []),
  ]);
}

/** Row-major: the translation is the last of each row. */
export const placed = (x = 0, y = 0, z = 0, [sx, sy, sz] = [1, 1, 1]) => [
  [sx, 0, 0, x],
  [0, sy, 0, y],
  [0, 0, sz, z],
  [0, 0, 0, 1],
];

/** A quarter turn of view, from 1 to 100 m, with Vulkan's Y and depth. */
export const PERSPECTIVE = [
  [1, 0, 0, 0],
  [0, -1, 0, 0],
  [0, 0, -100 / 99, -100 / 99],
  [0, 0, -1, 0],
];

/** 16 m across, from 0 to 100 m. */
export const PARALLEL = [
  [1 / 8, 0, 0, 0],
  [0, -1 / 8, 0, 0],
  [0, 0, -1 / 100, 0],
  [0, 0, 0, 1],
];

/** By default the camera is at (0, 0, 8) and looks down -Z, so that at Z = 0 a metre is 4 pixels. */
export function viewport({ rect = [0, 0, 64, 64], view = placed(0, 0, -8), projection = PERSPECTIVE } = {}) {
  return Buffer.concat([u32(rect), f32(view), f32(projection)]);
}

/** A square that faces +Z. Its first triangle is the lower right one. */
export function square(id, { half = 1, indices = [0, 1, 2, 0, 2, 3], normal = [0, 0, 1] } = {}) {
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ];
  const vertices = corners.map(([u, v]) => [half * (2 * u - 1), half * (2 * v - 1), 0, ...normal, u, v]);
  return Buffer.concat([u32(id, 4, indices.length), f32(vertices), u32(indices)]);
}

export function texture(id, width, height, pixels) {
  return Buffer.concat([u32(id, width, height), Buffer.from(pixels.flat())]);
}

export function group(
  mesh,
  transforms,
  { pass = 0, indexCount = 6, materials = transforms.map(() => 0) } = {},
) {
  return Buffer.concat([u32(mesh, indexCount, transforms.length, pass), f32(transforms), u32(materials)]);
}

/** As docs/streaming.md lays it out. */
export function material(color, { opacity = 1, emissive = [0, 0, 0], texture = -1, unlit = 1 } = {}) {
  return Buffer.concat([f32(color, opacity, emissive, 0, 1), u32(texture, unlit, 0), f32(1, 1, 0, 0)]);
}

export function light(type, { at = [0, 0, 0], towards = [0, 0, -1], color = [1, 1, 1], ...rest } = {}) {
  const { intensity = Math.PI, range = 0, inner = 0, outer = 0 } = rest;
  return Buffer.concat([f32(at), u32(type), f32(towards, range, color, intensity, inner, outer, 2, 0)]);
}
