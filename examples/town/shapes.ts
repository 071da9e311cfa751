import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import * as THREE from "three/webgpu";
import type { Plot } from "./layout.ts";

/** Gathers coloured shapes into one mesh, so that the whole town is one draw. */
export class Shapes {
  private readonly parts: THREE.BufferGeometry[] = [];

  add(shape: THREE.BufferGeometry, tint: THREE.ColorRepresentation): void {
    const part = shape.index ? shape.toNonIndexed() : shape;
    const rgb = new THREE.Color(tint).toArray();
    const colors = Array.from({ length: part.getAttribute("position").count }, () => rgb);
    part.deleteAttribute("uv").computeVertexNormals();
    this.parts.push(part.setAttribute("color", new THREE.Float32BufferAttribute(colors.flat(), 3)));
  }

  box({ x, z, width, depth }: Plot, bottom: number, top: number, tint: THREE.ColorRepresentation): void {
    this.add(new THREE.BoxGeometry(width, top - bottom, depth).translate(x, (bottom + top) / 2, z), tint);
  }

  pyramid(
    { x, z, width, depth }: Plot,
    bottom: number,
    height: number,
    tint: THREE.ColorRepresentation,
  ): void {
    const shape = new THREE.ConeGeometry(Math.SQRT1_2, 1, 4).rotateY(Math.PI / 4);
    this.add(shape.scale(width, height, depth).translate(x, bottom + height / 2, z), tint);
  }

  /** A roof's shape. Its ridge runs along Z, or along X if `isTurned`. */
  gable(
    { x, z, width, depth }: Plot,
    bottom: number,
    height: number,
    isTurned: boolean,
    tint: THREE.ColorRepresentation,
  ): void {
    const end = new THREE.Shape([
      new THREE.Vector2(-0.5, 0),
      new THREE.Vector2(0.5, 0),
      new THREE.Vector2(0, 1),
    ]);
    const shape = new THREE.ExtrudeGeometry(end, { depth: 1, bevelEnabled: false }).translate(0, 0, -0.5);
    this.add(
      shape
        .rotateY(isTurned ? Math.PI / 2 : 0)
        .scale(width, height, depth)
        .translate(x, bottom, z),
      tint,
    );
  }

  toMesh(): THREE.Mesh {
    const mesh = new THREE.Mesh(
      mergeGeometries(this.parts),
      new THREE.MeshLambertMaterial({ vertexColors: true }),
    );
    return Object.assign(mesh, { castShadow: true, receiveShadow: true });
  }
}

export function grown<Shape extends Plot>(plot: Shape, width: number, depth = width): Shape {
  return { ...plot, width: plot.width + width, depth: plot.depth + depth };
}
