import {
  Color,
  type ColorRepresentation,
  DataTexture,
  Group,
  IcosahedronGeometry,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  OctahedronGeometry,
  PointLight,
  SRGBColorSpace,
  TorusGeometry,
} from "three/webgpu";

const BULB = new IcosahedronGeometry(1, 3);
const SHARDS = 14;

/** A ball that glows, and lights what is round it. */
export function lantern(color: ColorRepresentation, radius: number, candela: number): Mesh {
  const bulb = new Mesh(BULB, new MeshBasicMaterial({ color: new Color(color).multiplyScalar(7) }));
  bulb.scale.setScalar(radius);
  return bulb.add(new PointLight(color, candela, 45));
}

/** A small sun within turning rings and shards of glass, with lanterns that circle the pond. */
export class Centrepiece extends Group {
  private readonly rings: Mesh[];
  private readonly shards = new Group();
  private readonly lanterns = [0x30d0ff, 0xff40b0, 0x8060ff].map((color) => lantern(color, 0.3, 140));

  constructor() {
    super();
    const brass = new MeshStandardMaterial({
      map: stripes(),
      metalness: 0.3,
      roughness: 0.4,
      emissive: 0x1a0c02,
    });
    this.rings = [2.4, 3, 3.6].map((radius) => new Mesh(new TorusGeometry(radius, 0.13, 10, 72), brass));

    const crystal = new OctahedronGeometry(0.55).scale(1, 2, 1);
    const glass = new MeshStandardMaterial({
      color: 0x9fe8ff,
      emissive: 0x0a3850,
      roughness: 0.2,
      transparent: true,
      opacity: 0.5,
      flatShading: true,
    });
    for (let index = 0; index < SHARDS; index++) {
      const shard = new Mesh(crystal, glass);
      shard.position.setFromCylindricalCoords(6, (2 * Math.PI * index) / SHARDS, 0);
      this.shards.add(shard);
    }
    this.position.y = 7;
    this.add(lantern(0xff9a40, 1.2, 320), this.shards, ...this.rings, ...this.lanterns);
  }

  update(seconds: number): void {
    for (const [index, ring] of this.rings.entries())
      ring.rotation.set(0.3 * seconds * (index + 1) + index, 0.4 * seconds + 2 * index, 0);
    this.shards.rotation.set(0.2, -0.15 * seconds, 0);
    for (const [index, shard] of this.shards.children.entries()) shard.rotation.y = seconds + index;
    for (const [index, each] of this.lanterns.entries())
      each.position.setFromCylindricalCoords(15, 0.25 * seconds + 2.1 * index, Math.sin(seconds + index) - 3);
  }
}

function stripes(): DataTexture {
  const [light, dark] = [
    [255, 200, 110, 255],
    [110, 60, 25, 255],
  ];
  const texture = new DataTexture(new Uint8Array([light, light, light, dark].flat()), 4, 1);
  texture.colorSpace = SRGBColorSpace;
  texture.repeat.set(36, 1);
  return texture;
}
