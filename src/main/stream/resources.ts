import {
  BufferAttribute,
  DataTexture,
  InstancedBufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  LinearFilter,
  LinearMipmapLinearFilter,
  RepeatWrapping,
  Sphere,
  SRGBColorSpace,
} from "three/webgpu";
import type { Delivery } from "../../shared/stream/contract.ts";
import { ROW_WORDS } from "../../shared/stream/packed-frame.ts";
import { type FrameMesh, type FrameTexture, VERTEX_FLOATS } from "../../shared/stream/terms.ts";
import { texelTable } from "./texels.ts";

/** A stream's meshes, textures and materials. Each keeps its bytes, from which three.js fills a new GPU. */
export class Resources {
  readonly meshes = new Map<number, InstancedBufferGeometry>();
  readonly textures = new Map<number, DataTexture>();
  /** Undefined until the stream sends some. */
  materials: DataTexture | undefined;

  apply({ isFresh, meshes, textures, materials }: Delivery): void {
    if (isFresh) this.clear();
    for (const mesh of meshes) this.putMesh(mesh);
    for (const texture of textures) this.putTexture(texture);
    if (materials === undefined) return;
    if (this.materials?.image.height === materials.length / ROW_WORDS) refill(this.materials, materials);
    else {
      this.materials?.dispose();
      this.materials = texelTable(materials);
    }
  }

  clear(): void {
    for (const resource of [...this.meshes.values(), ...this.textures.values(), this.materials])
      resource?.dispose();
    this.meshes.clear();
    this.textures.clear();
    this.materials = undefined;
  }

  /** One of the same size goes into the buffers that are there, since a sender may do that on every frame. */
  private putMesh({ id, vertices, indices }: FrameMesh): void {
    const old = this.meshes.get(id);
    const oldVertices = (old?.attributes.position as InterleavedBufferAttribute | undefined)?.data;
    if (old?.index?.count === indices.length && oldVertices?.array.length === vertices.length) {
      Object.assign(oldVertices, { array: vertices, needsUpdate: true });
      Object.assign(old.index, { array: indices, needsUpdate: true });
      return;
    }
    old?.dispose();
    this.meshes.delete(id);
    if (indices.length === 0) return;

    const data = new InterleavedBuffer(vertices, VERTEX_FLOATS);
    const geometry = new InstancedBufferGeometry()
      .setIndex(new BufferAttribute(indices, 1))
      .setAttribute("position", new InterleavedBufferAttribute(data, 3, 0))
      .setAttribute("normal", new InterleavedBufferAttribute(data, 3, 3))
      .setAttribute("uv", new InterleavedBufferAttribute(data, 2, 6));
    // Or three.js would walk the vertices for bounds that nothing uses.
    geometry.boundingSphere = new Sphere();
    this.meshes.set(id, geometry);
  }

  private putTexture({ id, width, height, pixels }: FrameTexture): void {
    const old = this.textures.get(id);
    if (old?.image.width === width && old.image.height === height) {
      refill(old, pixels);
      return;
    }
    old?.dispose();
    if (pixels.length === 0) this.textures.delete(id);
    else this.textures.set(id, colorTexture(pixels, width, height));
  }
}

export function colorTexture(pixels: Uint8Array, width: number, height: number): DataTexture {
  return Object.assign(new DataTexture(pixels, width, height), {
    colorSpace: SRGBColorSpace,
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: 4,
    needsUpdate: true,
  });
}

function refill(texture: DataTexture, data: Uint8Array | Float32Array): void {
  texture.image.data = data;
  texture.needsUpdate = true;
}
