// Levels made by code, as OBJ text, for the baker's tests and benchmark.

export const bounds = (min, max) => ({ min, max });

/** A rectangle that faces up. */
export function floor(x0, z0, x1, z1, y = 0) {
  return `v ${x0} ${y} ${z0}\nv ${x0} ${y} ${z1}\nv ${x1} ${y} ${z1}\nv ${x1} ${y} ${z0}\nf -4 -3 -2 -1\n`;
}

/** A block with a top and four sides. */
export function block(x0, z0, x1, z1, height = 3) {
  const sides = "f -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1\n";
  return floor(x0, z0, x1, z1).replace(/f.*\n/, "") + floor(x0, z0, x1, z1, height) + sides;
}

/** Two rooms with a doorway at the origin, and a ledge across a gap. */
export const CRYPT = [
  `o floor\n${floor(-10, -6, 10, 6)}`,
  `o walls\n${block(-0.2, -6, 0.2, -1)}${block(-0.2, 1, 0.2, 6)}`,
  `o ledge\n${floor(13, -3, 18, 3, 1)}`,
].join("");

export const CRYPT_SIDECAR = {
  schemaVersion: 1,
  areaOverrides: [{ name: "water", cost: 8, bounds: bounds([-7, -1, -2], [-4, 1, 2]) }],
  offMeshLinks: [{ id: 7, start: [10, 0, 0], end: [13, 1, 0], bidirectional: false }],
  routeGroups: [
    { name: "door", enabledByDefault: false, bounds: bounds([-1, -0.5, -1], [1, 2.5, 1]) },
    { name: "jump", linkIds: [7] },
  ],
};

/** A square of lots, 12 m each. Every lot has a house, and a gate in the street beside it. */
export function town(lots) {
  const [parts, routeGroups] = [[], []];
  for (let lot = 0; lot < lots * lots; lot++) {
    const [x, z] = [12 * (lot % lots), 12 * Math.floor(lot / lots)];
    parts.push(floor(x, z, x + 12, z + 12), block(x + 2, z + 2, x + 8 + (lot % 3), z + 10));
    routeGroups.push({ name: `gate ${lot}`, bounds: bounds([x - 4, -1, z + 5], [x + 2, 1, z + 6]) });
  }
  return { obj: parts.join(""), sidecar: { routeGroups } };
}
