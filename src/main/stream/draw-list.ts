import { type InstancedBufferGeometry, Mesh, Scene, type Texture } from "three/webgpu";
import { Draw, MIRRORED, NO_TEXTURE } from "../../shared/stream/packed-frame.ts";
import type { Resources } from "./resources.ts";
import type { Shading } from "./shading.ts";

/** One draw call. Calls share geometries and materials, so each sets what is its own just before it is drawn. */
class Call extends Mesh<InstancedBufferGeometry> {
  indexCount = 0;
  firstEntry = 0;
  entries = 0;
  map!: Texture;

  constructor(
    geometry: InstancedBufferGeometry,
    style: number,
    private readonly shading: Shading,
  ) {
    super(geometry, shading.materials[style & ~MIRRORED]);
    this.frustumCulled = false;
    // The shader ignores this matrix, but three.js takes from it which side is the front.
    if (style & MIRRORED) this.matrixWorld.makeScale(-1, 1, 1);
  }

  override onBeforeRender(): void {
    this.geometry.instanceCount = this.entries;
    this.geometry.drawRange.count = this.indexCount;
    this.shading.firstEntry.value = this.firstEntry;
    this.shading.map.value = this.map;
  }
}

/** The calls of one geometry in one style. */
interface Pool {
  calls: Call[];
  used: number;
  /** The list that `used` counts for. */
  turn: number;
}

/** Makes a three.js scene of a view's draws. It reuses its objects, so a steady stream allocates nothing. */
export class DrawList {
  readonly scene = Object.assign(new Scene(), { matrixWorldAutoUpdate: false });
  private readonly pools = new Map<InstancedBufferGeometry, Pool[]>();
  private turn = 0;

  constructor(
    private readonly resources: Resources,
    private readonly shading: Shading,
  ) {}

  fill(words: Uint32Array, first: number, count: number): void {
    const { children } = this.scene;
    const { meshes, textures } = this.resources;
    this.turn++;
    for (let draw = 0, at = first; draw < count; draw++, at += Draw.words) {
      const call = this.nextCall(meshes.get(words[at + Draw.mesh]!)!, words[at + Draw.style]!);
      call.indexCount = words[at + Draw.indexCount]!;
      call.firstEntry = words[at + Draw.firstEntry]!;
      call.entries = words[at + Draw.entries]!;
      call.map =
        words[at + Draw.texture] === NO_TEXTURE
          ? this.shading.white
          : textures.get(words[at + Draw.texture]!)!;
      call.renderOrder = draw;
      children[draw] = call;
    }
    children.length = count;
  }

  dispose(): void {
    for (const geometry of this.pools.keys()) this.forget({ target: geometry });
  }

  private nextCall(geometry: InstancedBufferGeometry, style: number): Call {
    if (!this.pools.has(geometry)) {
      this.pools.set(geometry, []);
      geometry.addEventListener("dispose", this.forget);
    }
    const pools = this.pools.get(geometry)!;
    pools[style] ??= { calls: [], used: 0, turn: 0 };
    const pool = pools[style];
    if (pool.turn !== this.turn) pool.used = 0;
    pool.turn = this.turn;
    pool.calls[pool.used] ??= new Call(geometry, style, this.shading);
    return pool.calls[pool.used++]!;
  }

  private readonly forget = ({ target: geometry }: { target: InstancedBufferGeometry }): void => {
    geometry.removeEventListener("dispose", this.forget);
    for (const call of this.pools.get(geometry)!.flatMap(({ calls }) => calls)) call.dispose();
    this.pools.delete(geometry);
  };
}
