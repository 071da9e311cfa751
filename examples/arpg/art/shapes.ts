import * as THREE from "three/webgpu";

export type Tint = THREE.ColorRepresentation;
export type Triple = [x: number, y: number, z: number];

/** The art is the same on every visit. */
THREE.MathUtils.seededRandom(7);
export const between = (least: number, most: number) =>
  least + (most - least) * THREE.MathUtils.seededRandom();

/** What a vertex's colour has above 1, the materials give out as light. */
export const glowing = (tint: Tint, strength: number) =>
  new THREE.Color(tint).multiplyScalar(strength).addScalar(1);

export const shaded = (tint: Tint, share: number) => new THREE.Color(tint).multiplyScalar(share);

/** Gathers coloured shapes into one geometry, so that they are one draw. */
export class Shapes {
  protected readonly positions: number[] = [];
  private readonly colors: number[] = [];
  private readonly indices: number[] = [];

  add(shape: THREE.BufferGeometry, tint: Tint): this {
    const { array, count } = shape.getAttribute("position");
    const { r, g, b } = new THREE.Color(tint);
    const first = this.positions.length / 3;
    for (const corner of shape.index?.array ?? Array(count).keys()) this.indices.push(first + corner);
    for (const value of array) this.positions.push(value);
    for (let vertex = 0; vertex < count; vertex++) this.colors.push(r, g, b);
    return this;
  }

  /** A box that stands on `foot`. Its top is `bevel` smaller all round. */
  block([width, height, depth]: Triple, foot: Triple, tint: Tint, { bevel = 0, turn = 0 } = {}): this {
    const corners = [0, 1].flatMap((top) => {
      const [x, y, z] = [width / 2 - top * bevel, top * height, depth / 2 - top * bevel];
      return [-x, y, -z, -x, y, z, x, y, z, x, y, -z];
    });
    const sides = [0, 1, 2, 3].flatMap((a) => [a, (a + 1) % 4, a + 4, (a + 1) % 4, ((a + 1) % 4) + 4, a + 4]);
    const shape = new THREE.BufferGeometry().setIndex([...sides, 4, 5, 6, 4, 6, 7, 0, 2, 1, 0, 3, 2]);
    shape.setAttribute("position", new THREE.Float32BufferAttribute(corners, 3));
    return this.add(shape.rotateY(turn).translate(...foot), tint);
  }

  /** Turned on a lathe. `outline` has a radius and a height for each ring, from the bottom up. */
  turned(outline: number[], foot: Triple, tint: Tint, { sides = 8, squash = 1 } = {}): this {
    const rings = Array.from({ length: outline.length / 2 }, (_, ring) =>
      new THREE.Vector2().fromArray(outline, 2 * ring),
    );
    const shape = new THREE.LatheGeometry(rings, sides, Math.PI / sides);
    return this.add(shape.scale(1, 1, squash).translate(...foot), tint);
  }

  /** Tapers from one point to another. */
  rod(from: Triple, to: Triple, radii: [from: number, to: number], tint: Tint, sides = 4): this {
    const along = new THREE.Vector3(...to).sub(new THREE.Vector3(...from));
    const length = along.length();
    const shape = new THREE.CylinderGeometry(radii[1], radii[0], length, sides, 1, true);
    const turn = new THREE.Quaternion().setFromUnitVectors(THREE.Object3D.DEFAULT_UP, along.normalize());
    return this.add(
      shape
        .translate(0, length / 2, 0)
        .applyQuaternion(turn)
        .translate(...from),
      tint,
    );
  }

  lump(size: Triple, middle: Triple, tint: Tint): this {
    return this.add(new THREE.IcosahedronGeometry(0.5).scale(...size).translate(...middle), tint);
  }

  toGeometry(): THREE.BufferGeometry {
    const geometry = new THREE.BufferGeometry().setIndex(this.indices);
    geometry.setAttribute("position", new THREE.Float32BufferAttribute(this.positions, 3));
    geometry.setAttribute("color", new THREE.Float32BufferAttribute(this.colors, 3));
    geometry.computeVertexNormals();
    return geometry;
  }

  toMesh(material: THREE.Material): THREE.Mesh {
    return Object.assign(new THREE.Mesh(this.toGeometry(), material), {
      castShadow: true,
      receiveShadow: true,
    });
  }
}
