export const box = (size, position, more) => ({ shape: { type: "box", size }, position, ...more });
export const ball = (radius, position, more) => ({ shape: { type: "sphere", radius }, position, ...more });
export const wall = (size, position, more) => box(size, position, { type: "static", ...more });
/** Its top is at y = 0. */
export const floor = (more) => wall([100, 1, 100], [0, -0.5, 0], more);

export const aboutZ = (radians) => [0, 0, Math.sin(radians / 2), Math.cos(radians / 2)];
export const triple = ({ x, y, z }) => [x, y, z];

/** Steps by hand, and waits until the poses are known. */
export async function run(world, steps) {
  world.step(steps);
  await world.settled();
}

export const placeOf = (world, body) => triple(world.pose(body).position);

/** A heap that is still tumbling after two seconds. */
export function addHeap(world, count = 30) {
  world.add(floor());
  return Array.from({ length: count }, (_, i) =>
    world.add({
      ...(i % 2 ? ball(0.4) : box([0.7, 0.7, 0.7])),
      position: [0.1 * (i % 3), 0.5 + i, 0.1 * (i % 5)],
    }),
  );
}
