// Picks on the GPU, which alone knows where each entity is shown: it draws the few pixels around the
// pointer with each entity's slot as its colour.

import { context, Fn, float, texture, uint, uniform, vec4 } from "three/tsl";
import {
  type Camera,
  type Material,
  Matrix4,
  type MeshBasicMaterial,
  NoBlending,
  type Node,
  NodeMaterial,
  type PerspectiveCamera,
  RendererUtils,
  RenderTarget,
  type WebGPURenderer,
} from "three/webgpu";
import { IDENTITY, SLOT_MASK, TENANT_MASK } from "../../shared/channel/record.ts";
import { readPixels } from "../gpu/read-pixels.ts";
import type { ViewportSize } from "../gpu/viewport.ts";
import { PRECISE_MATRICES } from "./entity-material.ts";
import { entityIdentity } from "./entity-nodes.ts";
import type { PoseLayer } from "./pose-layer.ts";

/** A click may miss by this many CSS pixels, or small entities could not be hit. */
const REACH = 7;
const SIDE = 2 * REACH + 1;
// A pixel holds the slot, the count of its tenants, and the layer's number from 1.
const LAYER_SHIFT = 32 - Math.clz32(TENANT_MASK);
const IDENTITY_MASK = SLOT_MASK | TENANT_MASK;

interface Hit {
  layer: PoseLayer;
  id: number;
  kind: number;
}

export class Picker {
  private readonly target = new RenderTarget(SIDE, SIDE);
  private readonly layerNumber = uniform(0, "uint");
  /** By the material that each stands in for, and disposed with it. */
  private readonly slotMaterials = new WeakMap<Material, Material>();

  /** `x` and `y` are CSS pixels from the canvas's top left. */
  async pick(
    view: { renderer: WebGPURenderer; camera: Camera; size: ViewportSize; layers: readonly PoseLayer[] },
    x: number,
    y: number,
  ): Promise<Hit | null> {
    const { renderer, layers } = view;
    this.render(renderer, layers, zoomedCamera(view.camera, view.size, x, y));
    const pixel = nearestPixel(await readPixels(renderer, this.target));

    const layer = layers[(pixel >>> LAYER_SHIFT) - 1];
    if (layer === undefined || !layer.reader.table.readSlot(pixel & SLOT_MASK)) return null;
    const { row, id } = layer.reader.table;
    const isSameEntity = ((row.words[IDENTITY]! ^ pixel) & IDENTITY_MASK) === 0;
    return isSameEntity ? { layer, id: layer.shownId(id), kind: row.kind } : null;
  }

  dispose(): void {
    this.target.dispose();
  }

  private render(renderer: WebGPURenderer, layers: readonly PoseLayer[], camera: Camera): void {
    const state = RendererUtils.resetRendererState(renderer, undefined as never);
    renderer.setRenderTarget(this.target);
    renderer.setClearColor(0, 0);
    renderer.clear();
    renderer.autoClear = false;
    for (const [index, layer] of layers.entries()) {
      const drawn = layer.draws
        .flatMap(({ meshes }) => meshes)
        .map((mesh) => ({ mesh, material: mesh.material }));
      for (const { mesh, material } of drawn) {
        mesh.material = Array.isArray(material)
          ? material.map((each) => this.standInFor(each))
          : this.standInFor(material);
      }
      this.layerNumber.value = index + 1;
      renderer.render(layer.group, camera);
      for (const { mesh, material } of drawn) mesh.material = material;
    }
    RendererUtils.restoreRendererState(renderer, state);
  }

  private standInFor(drawn: Material): Material {
    let standIn = this.slotMaterials.get(drawn);
    if (standIn === undefined) {
      const made = slotMaterial(drawn, this.layerNumber);
      drawn.addEventListener("dispose", () => made.dispose());
      this.slotMaterials.set(drawn, made);
      standIn = made;
    }
    standIn.visible = drawn.visible;
    return standIn;
  }
}

function slotMaterial(drawn: Material, layerNumber: Node<"uint">): NodeMaterial {
  const pixel = entityIdentity.bitAnd(uint(IDENTITY_MASK)).bitOr(layerNumber.shiftLeft(uint(LAYER_SHIFT)));
  const byte = (index: number) => float(pixel.shiftRight(uint(8 * index)).bitAnd(uint(0xff)));
  const material = new NodeMaterial();
  material.positionNode = (drawn as NodeMaterial).positionNode;
  material.fragmentNode = Fn(() => {
    const { alphaTest, map, alphaMap } = drawn as MeshBasicMaterial;
    if (alphaTest > 0) {
      const alpha = (map ? texture(map).a : float(1)).mul(alphaMap ? texture(alphaMap).r : 1);
      alpha.lessThanEqual(alphaTest).discard();
    }
    return vec4(byte(0), byte(1), byte(2), byte(3)).div(255);
  })();
  material.contextNode = context(PRECISE_MATRICES);
  material.side = drawn.side;
  material.blending = NoBlending;
  return material;
}

/** A camera whose whole view is the pixels around (x, y). */
function zoomedCamera(camera: Camera, { width, height }: ViewportSize, x: number, y: number): Camera {
  const zoom = new Matrix4()
    .makeScale(width / SIDE, height / SIDE, 1)
    .multiply(new Matrix4().makeTranslation(1 - (2 * x) / width, (2 * y) / height - 1, 0));
  const zoomed = new (camera.constructor as typeof Camera)().copy(camera, false);
  camera.updateWorldMatrix(true, false);
  camera.matrixWorld.decompose(zoomed.position, zoomed.quaternion, zoomed.scale);
  zoomed.projectionMatrix.premultiply(zoom);
  // three.js calls this on a camera that does not have the renderer's depth range yet.
  const { updateProjectionMatrix } = zoomed as Partial<PerspectiveCamera>;
  return Object.assign(zoomed, {
    updateProjectionMatrix() {
      updateProjectionMatrix?.call(zoomed);
      if (updateProjectionMatrix) zoomed.projectionMatrix.premultiply(zoom);
    },
  });
}

/** The drawn pixel nearest the middle, or 0. */
function nearestPixel({ buffer }: Uint8Array): number {
  const pixels = new DataView(buffer);
  let nearest = 0;
  let nearestDistance = Number.POSITIVE_INFINITY;
  for (let row = 0; row < SIDE; row++) {
    for (let column = 0; column < SIDE; column++) {
      const pixel = pixels.getUint32(4 * (row * SIDE + column), true);
      const distance = Math.hypot(row - REACH, column - REACH);
      if (pixel !== 0 && distance < nearestDistance) [nearest, nearestDistance] = [pixel, distance];
    }
  }
  return nearest;
}
