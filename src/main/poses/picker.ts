// Picks on the GPU, which alone knows where each entity is shown: it draws the few pixels around the
// pointer with each entity's slot as its colour.

import { context, float, uint, vec4 } from "three/tsl";
import {
  type Camera,
  Color,
  type Material,
  Matrix4,
  Mesh,
  NoBlending,
  NodeMaterial,
  RenderTarget,
  Scene,
  type WebGPURenderer,
} from "three/webgpu";
import { IDENTITY, SLOT_BITS, SLOT_MASK } from "../../shared/channel/record.ts";
import type { ViewportSize } from "../gpu/viewport.ts";
import { PRECISE_MATRICES } from "./entity-material.ts";
import { entityIdentity, entitySources } from "./entity-nodes.ts";
import type { KindDraw, PoseLayer } from "./pose-layer.ts";

/** A click may miss by this many CSS pixels, or small entities could not be hit. */
const REACH = 7;
const SIDE = 2 * REACH + 1;
// A pixel holds the slot, enough of its epoch to notice a new tenant, and the layer's number from 1.
const LAYER_SHIFT = SLOT_BITS + 4;
const IDENTITY_MASK = 2 ** LAYER_SHIFT - 1;

export interface Hit {
  layer: PoseLayer;
  id: number;
  kind: number;
}

export class Picker {
  private readonly scene = new Scene();
  private readonly target = new RenderTarget(SIDE, SIDE);
  private readonly standIns = new WeakMap<KindDraw, { mesh: Mesh; layerNumber: number }>();

  /** `x` and `y` are CSS pixels from the canvas's top left. */
  async pick(
    view: { renderer: WebGPURenderer; camera: Camera; size: ViewportSize; layers: readonly PoseLayer[] },
    x: number,
    y: number,
  ): Promise<Hit | null> {
    const { renderer, layers } = view;
    this.scene.clear();
    layers.forEach((layer, index) => {
      for (const draw of layer.draws) if (draw.mesh.visible) this.scene.add(this.standInFor(draw, index + 1));
    });
    this.render(renderer, zoomedCamera(view.camera, view.size, x, y));
    const pixel = nearestPixel(await renderer.readRenderTargetPixelsAsync(this.target, 0, 0, SIDE, SIDE));

    const layer = layers[(pixel >>> LAYER_SHIFT) - 1];
    if (layer === undefined || !layer.reader.table.readSlot(pixel & SLOT_MASK)) return null;
    const { row, id } = layer.reader.table;
    return ((row.words[IDENTITY]! ^ pixel) & IDENTITY_MASK) === 0
      ? { layer, id: layer.shownId(id), kind: row.kind }
      : null;
  }

  dispose(): void {
    this.target.dispose();
  }

  private standInFor(draw: KindDraw, layerNumber: number): Mesh {
    let standIn = this.standIns.get(draw);
    if (standIn?.layerNumber !== layerNumber) {
      const material = slotMaterial([draw.mesh.material].flat()[0]!, layerNumber);
      const mesh = new Mesh(draw.mesh.geometry, material);
      mesh.frustumCulled = mesh.matrixWorldAutoUpdate = false;
      entitySources.set(mesh, draw);
      draw.owned.push(material);
      standIn = { mesh, layerNumber };
      this.standIns.set(draw, standIn);
    }
    const { mesh } = standIn;
    mesh.matrixWorld.copy(draw.mesh.matrixWorld);
    mesh.layers.mask = draw.mesh.layers.mask;
    mesh.count = draw.mesh.count;
    return mesh;
  }

  private render(renderer: WebGPURenderer, camera: Camera): void {
    const target = renderer.getRenderTarget();
    const color = renderer.getClearColor(new Color() as never);
    const alpha = renderer.getClearAlpha();
    const { autoClear } = renderer;
    renderer.setRenderTarget(this.target);
    renderer.setClearColor(0, 0);
    renderer.autoClear = true;
    renderer.render(this.scene, camera);
    renderer.autoClear = autoClear;
    renderer.setClearColor(color, alpha);
    renderer.setRenderTarget(target);
  }
}

function slotMaterial(drawn: Material, layerNumber: number): NodeMaterial {
  const pixel = entityIdentity.bitAnd(uint(IDENTITY_MASK)).bitOr(uint(layerNumber * 2 ** LAYER_SHIFT));
  const byte = (index: number) => float(pixel.shiftRight(uint(8 * index)).bitAnd(uint(0xff)));
  const material = new NodeMaterial();
  material.positionNode = (drawn as NodeMaterial).positionNode;
  material.fragmentNode = vec4(byte(0), byte(1), byte(2), byte(3)).div(255);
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
  camera.matrixWorld.decompose(zoomed.position, zoomed.quaternion, zoomed.scale);
  zoomed.projectionMatrix.premultiply(zoom);
  return zoomed;
}

/** The drawn pixel nearest the middle, or 0. */
function nearestPixel({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
  const pixels = new DataView(buffer, byteOffset, byteLength);
  // WebGPU pads each row but the last.
  const rowBytes = (byteLength - 4 * SIDE) / (SIDE - 1);
  let nearest = 0;
  let nearestDistance = Number.POSITIVE_INFINITY;
  for (let row = 0; row < SIDE; row++) {
    for (let column = 0; column < SIDE; column++) {
      const pixel = pixels.getUint32(row * rowBytes + 4 * column, true);
      const distance = Math.hypot(row - REACH, column - REACH);
      if (pixel !== 0 && distance < nearestDistance) [nearest, nearestDistance] = [pixel, distance];
    }
  }
  return nearest;
}
