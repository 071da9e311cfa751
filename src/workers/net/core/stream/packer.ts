// Turns a frame into what `packed-frame.ts` describes. All the work for each instance is done here.

import { SkeinError } from "../../../../shared/errors.ts";
import { withRoom } from "../../../../shared/grow.ts";
import {
  Draw,
  Head,
  LIGHT_TEXELS,
  lightTexels,
  MIRRORED,
  NO_TEXTURE,
  TEXEL_WORDS,
  View,
} from "../../../../shared/stream/packed-frame.ts";
import { type DrawGroup, MATRIX_FLOATS, PASSES, type SceneFrame } from "../../../../shared/stream/terms.ts";
import type { Slot } from "../../../../shared/stream/triple-buffer.ts";
import { DepthOrder, MOST_RUNS } from "./depth-order.ts";
import { clipMatrix, eyeOf, handedness } from "./matrices.ts";

const MAX_BATCHES = 4096;
const LEFT_OUT = -1;
const LIGHT_WORDS = LIGHT_TEXELS * TEXEL_WORDS;

/** Instances that one call can draw, whichever groups they came in. */
interface Batch {
  mesh: number;
  indexCount: number;
  style: number;
  texture: number;
  isTransparent: boolean;
  count: number;
  /** Where its next entry goes. */
  next: number;
}

export function tooManyDraws(): SkeinError {
  return new SkeinError(
    "bad-frame",
    `A scene frame has more than ${MAX_BATCHES} combinations of mesh, pass and texture, and the rest are not drawn.`,
    "Share meshes and textures among instances, or merge small meshes.",
  );
}

export class FramePacker {
  hasTooManyDraws = false;
  private frame!: SceneFrame;
  private batches: Batch[] = [];
  private readonly batchByKey = new Map<string, number>();
  /** For each instance, in the order of the frame. */
  private batchOf = new Int32Array(0);
  private materialOf = new Uint32Array(0);
  private instances = 0;
  private readonly order = new DepthOrder();
  /** Where each part starts, in words, and how many a view has for its own. */
  private at = { transforms: 0, entries: 0, sorted: 0, views: 0, draws: 0, drawWords: 0, end: 0 };

  /** Sorts the frame's instances into batches. Returns how many words `write` needs. */
  plan(frame: SceneFrame, textureOfMaterial: Uint32Array): number {
    const count = frame.groups.reduce((sum, { materials }) => sum + materials.length, 0);
    this.frame = frame;
    this.batches = [];
    this.batchByKey.clear();
    this.batchOf = withRoom(this.batchOf, count);
    this.materialOf = withRoom(this.materialOf, count);
    this.instances = 0;
    this.hasTooManyDraws = false;
    for (const group of frame.groups) this.addGroup(group, textureOfMaterial);

    const total = (isTransparent: boolean) =>
      this.batches.reduce((sum, batch) => sum + (batch.isTransparent === isTransparent ? batch.count : 0), 0);
    const views = frame.viewports.length;
    const transforms = Head.words + frame.lights.length * LIGHT_WORDS;
    const entries = transforms + count * MATRIX_FLOATS;
    const sorted = entries + total(false) * TEXEL_WORDS;
    const viewsAt = sorted + views * total(true) * TEXEL_WORDS;
    const draws = viewsAt + views * View.words;
    const drawWords = (this.batches.length + MOST_RUNS) * Draw.words;
    this.at = {
      transforms,
      entries,
      sorted,
      views: viewsAt,
      draws,
      drawWords,
      end: draws + views * drawWords,
    };
    return this.at.end;
  }

  /** It sets every word that `plan` asked for, so the result does not depend on what the slot held. */
  write(slot: Slot): void {
    const { frame, at } = this;
    const { words, floats } = slot;
    words.fill(0, 0, at.transforms).fill(0, at.entries, at.end);
    words[Head.id] = frame.id;
    words[Head.instances] = this.instances;
    words[Head.lights] = frame.lights.length;
    words[Head.views] = frame.viewports.length;
    words[Head.viewsAt] = at.views;
    words[Head.width] = Math.max(0, ...frame.viewports.map(({ x, width }) => x + width));
    words[Head.height] = Math.max(0, ...frame.viewports.map(({ y, height }) => y + height));
    if (frame.bloom?.enabled) {
      floats[Head.bloomThreshold] = frame.bloom.threshold;
      floats[Head.bloomIntensity] = frame.bloom.intensity;
      floats[Head.bloomKnee] = frame.bloom.softKnee;
    }
    for (const [index, light] of frame.lights.entries())
      floats.set(lightTexels(light), Head.words + index * LIGHT_WORDS);
    let to = at.transforms;
    for (const { transforms } of frame.groups) {
      floats.set(transforms, to);
      to += transforms.length;
    }
    this.writeViews(slot, this.writeSolidEntries(floats));
  }

  private addGroup(group: DrawGroup, textureOfMaterial: Uint32Array): void {
    const { transforms, materials } = group;
    const first = this.instances;
    this.instances += materials.length;
    this.materialOf.set(materials, first);
    if (group.indexCount < 3) return void this.batchOf.fill(LEFT_OUT, first, this.instances);

    const ownBatches = new Map<number, number>();
    let [lastKind, batch] = [-1, LEFT_OUT];
    for (let index = 0; index < materials.length; index++) {
      const texture = textureOfMaterial.length === 0 ? NO_TEXTURE : textureOfMaterial[materials[index]!]!;
      const hand = handedness(transforms, index * MATRIX_FLOATS);
      if (Number.isNaN(hand)) {
        this.batchOf[first + index] = LEFT_OUT;
        continue;
      }
      const isMirrored = hand < 0;
      const kind = 2 * texture + (isMirrored ? 1 : 0);
      if (kind !== lastKind) {
        batch = ownBatches.get(kind) ?? this.batchFor(group, texture, isMirrored);
        ownBatches.set(kind, batch);
        lastKind = kind;
      }
      this.batchOf[first + index] = batch;
      if (batch !== LEFT_OUT) this.batches[batch]!.count++;
    }
  }

  private batchFor({ mesh, indexCount, pass }: DrawGroup, texture: number, isMirrored: boolean): number {
    const style = PASSES.indexOf(pass) + (isMirrored ? MIRRORED : 0);
    const key = `${mesh} ${indexCount} ${style} ${texture}`;
    const known = this.batchByKey.get(key);
    if (known !== undefined) return known;
    if (this.batches.length === MAX_BATCHES) {
      this.hasTooManyDraws = true;
      return LEFT_OUT;
    }
    this.batchByKey.set(key, this.batches.length);
    const isTransparent = pass === "transparent";
    return this.batches.push({ mesh, indexCount, style, texture, isTransparent, count: 0, next: 0 }) - 1;
  }

  /** Those that all views share. It leaves the others to `order`, and returns the batches that it wrote. */
  private writeSolidEntries(floats: Float32Array): Batch[] {
    const { batches, batchOf, order } = this;
    const solid = batches.filter(({ isTransparent }) => !isTransparent);
    let entry = this.at.entries / TEXEL_WORDS;
    for (const batch of solid) {
      batch.next = entry;
      entry += batch.count;
    }
    order.clear(this.instances);
    for (let instance = 0; instance < this.instances; instance++) {
      if (batchOf[instance] === LEFT_OUT) continue;
      const batch = batches[batchOf[instance]!]!;
      if (batch.isTransparent) order.add(instance);
      else this.writeEntry(floats, batch.next++, instance);
    }
    return solid;
  }

  private writeViews({ words, floats }: Slot, solid: Batch[]): void {
    const { at, batches, batchOf } = this;
    const transforms = floats.subarray(at.transforms);
    let entry = at.sorted / TEXEL_WORDS;
    for (const [index, viewport] of this.frame.viewports.entries()) {
      const viewAt = at.views + index * View.words;
      const drawsAt = at.draws + index * at.drawWords;
      const clip = clipMatrix(viewport);
      floats.set([viewport.x, viewport.y, viewport.width, viewport.height, ...clip, ...eyeOf(clip)], viewAt);

      let drawAt = drawsAt - Draw.words;
      const addDraw = ({ mesh, indexCount, style, texture }: Batch, firstEntry: number, entries: number) => {
        drawAt += Draw.words;
        words.set([mesh, indexCount, style, texture, firstEntry, entries], drawAt);
      };
      for (const batch of solid) addDraw(batch, batch.next - batch.count, batch.count);
      const sorted = this.order.sort(transforms, clip, batchOf, batches.length - solid.length);
      for (let place = 0, batch = LEFT_OUT; place < sorted.length; place++) {
        const instance = sorted[place]!;
        if (batchOf[instance] !== batch) addDraw(batches[batchOf[instance]!]!, entry, 0);
        batch = batchOf[instance]!;
        words[drawAt + Draw.entries]!++;
        this.writeEntry(floats, entry++, instance);
      }
      words[viewAt + View.drawsAt] = drawsAt;
      words[viewAt + View.draws] = (drawAt - drawsAt) / Draw.words + 1;
    }
  }

  private writeEntry(floats: Float32Array, entry: number, instance: number): void {
    floats[entry * TEXEL_WORDS] = (this.at.transforms + instance * MATRIX_FLOATS) / TEXEL_WORDS;
    floats[entry * TEXEL_WORDS + 1] = this.materialOf[instance]!;
  }
}
