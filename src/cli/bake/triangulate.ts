import earcut from "earcut";

/** Splits a face into triangles that face the same way, and gives their vertices. The face may be concave. */
export function triangulate(face: ArrayLike<number>, positions: ArrayLike<number>): number[] {
  const flat = flatten(face, positions);
  const turn = (a: number, b: number, c: number) =>
    (flat[2 * b]! - flat[2 * a]!) * (flat[2 * c + 1]! - flat[2 * a + 1]!) -
    (flat[2 * b + 1]! - flat[2 * a + 1]!) * (flat[2 * c]! - flat[2 * a]!);

  // A fan is what exporters write, so a face gives the same mesh whether or not one has split it already.
  const fan: number[] = [];
  let foldsOver = false;
  for (let corner = 2; corner < face.length; corner++) {
    fan.push(0, corner - 1, corner);
    foldsOver ||= turn(0, corner - 1, corner) < 0;
  }
  const corners = foldsOver ? earcut(flat) : fan;
  for (let at = 0; at < corners.length; at += 3) {
    const [a, b, c] = [corners[at]!, corners[at + 1]!, corners[at + 2]!];
    if (turn(a, b, c) < 0) [corners[at + 1], corners[at + 2]] = [c, b];
  }
  return corners.map((corner) => face[corner]!);
}

/** The face in two dimensions, seen along the axis nearest to its normal, so that it goes anticlockwise. */
function flatten(face: ArrayLike<number>, positions: ArrayLike<number>): number[] {
  const at = (corner: number, axis: number) => positions[3 * face[corner % face.length]! + (axis % 3)]!;
  let [facing, largest] = [0, 0];
  for (let axis = 0; axis < 3; axis++) {
    let area = 0;
    for (let corner = 0; corner < face.length; corner++) {
      area +=
        (at(corner, axis + 1) - at(corner + 1, axis + 1)) * (at(corner, axis + 2) + at(corner + 1, axis + 2));
    }
    if (Math.abs(area) > Math.abs(largest)) [facing, largest] = [axis, area];
  }
  const flat: number[] = [];
  for (let corner = 0; corner < face.length; corner++) {
    flat.push(at(corner, facing + 1), Math.sign(largest) * at(corner, facing + 2));
  }
  return flat;
}
