import { Box3, type InstancedMesh, Matrix4, type Mesh, type Object3D, Vector3 } from "three/webgpu";
import { checkChoice, SkeinError } from "../../shared/errors.ts";
import type { Primitive, Shape } from "../../shared/physics/descriptions.ts";
import { checkObject, WorldFrame } from "./frames.ts";

const FITS = ["hull", "hulls", "mesh", "box", "sphere"] as const;
/** `hull` wraps it all and `hulls` each mesh apart. `mesh` is its very triangles, for a static body. */
export type Fit = (typeof FITS)[number];

/** So that a plane gives a box too. */
const THINNEST_BOX = 0.001;

interface Piece {
  points: number[];
  indices: number[];
}

/** A collider for an object and the meshes under it, in the object's own frame and at its scale in the world. */
export function shapeOf(object: Object3D, fit: Fit = "hull"): Shape {
  checkChoice("fit", fit, FITS);
  const pieces = piecesOf(object);
  if (fit === "hulls")
    return { type: "compound", parts: pieces.map(({ points }) => ({ shape: { type: "hull", points } })) };
  const points = pieces.flatMap((piece) => piece.points);
  if (fit === "hull") return { type: "hull", points };
  if (fit === "mesh") return { type: "mesh", points, indices: joinIndices(pieces) };

  const bounds = new Box3().setFromArray(points);
  const centre = bounds.getCenter(new Vector3());
  const shape: Primitive =
    fit === "box"
      ? { type: "box", size: bounds.getSize(new Vector3()).max(new Vector3().setScalar(THINNEST_BOX)) }
      : { type: "sphere", radius: radiusAbout(centre, points) };
  return { type: "compound", parts: [{ shape, position: centre }] };
}

function piecesOf(object: Object3D): Piece[] {
  checkObject("shapeOf", object);
  const { position, rotation } = new WorldFrame().readObject("shapeOf", object);
  const toBody = new Matrix4().compose(position, rotation, new Vector3(1, 1, 1)).invert();
  object.updateWorldMatrix(false, true);

  const pieces: Piece[] = [];
  object.traverse((child) => {
    const mesh = child as InstancedMesh;
    if (!mesh.isMesh || !mesh.geometry.hasAttribute("position")) return;
    for (let instance = 0; instance < (mesh.isInstancedMesh ? mesh.count : 1); instance++) {
      const matrix = new Matrix4();
      if (mesh.isInstancedMesh) mesh.getMatrixAt(instance, matrix);
      pieces.push(pieceOf(mesh, matrix.premultiply(mesh.matrixWorld).premultiply(toBody)));
    }
  });
  if (pieces.length > 0) return pieces;
  throw new SkeinError(
    "bad-argument",
    "shapeOf: the object holds no mesh.",
    "Give one that does, or describe a shape.",
  );
}

/** Vertex by vertex, since an attribute's own array may be interleaved or quantised. */
function pieceOf(mesh: Mesh, matrix: Matrix4): Piece {
  const { index, attributes } = mesh.geometry;
  const { count } = attributes.position!;
  const points: number[] = [];
  const point = new Vector3();
  for (let vertex = 0; vertex < count; vertex++)
    mesh
      .getVertexPosition(vertex, point)
      .applyMatrix4(matrix)
      .toArray(points, 3 * vertex);
  return { points, indices: Array.from({ length: index?.count ?? count }, (_, at) => index?.getX(at) ?? at) };
}

function joinIndices(pieces: Piece[]): number[] {
  let pointCount = 0;
  return pieces.flatMap(({ points, indices }) => {
    const first = pointCount;
    pointCount += points.length / 3;
    return indices.map((index) => first + index);
  });
}

function radiusAbout(centre: Vector3, points: number[]): number {
  const point = new Vector3();
  let radius = 0;
  for (let at = 0; at < points.length; at += 3)
    radius = Math.max(radius, point.fromArray(points, at).distanceTo(centre));
  return radius;
}
