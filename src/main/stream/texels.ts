// Lists of floats as textures, which both back ends can fill from shared memory and read by index.

import { ivec2, texture } from "three/tsl";
import { DataTexture, FloatType, type Node, RGBAFormat } from "three/webgpu";
import { ROW_TEXELS, ROW_WORDS } from "../../shared/stream/packed-frame.ts";

/** `floats` are whole rows. */
export function texelTable(floats: Float32Array = new Float32Array(ROW_WORDS)): DataTexture {
  const table = new DataTexture(floats, ROW_TEXELS, floats.length / ROW_WORDS, RGBAFormat, FloatType);
  table.needsUpdate = true;
  return table;
}

/** A shader's way into a table, which can be exchanged without building the shader again. */
export class Texels {
  readonly node;

  constructor(table: DataTexture) {
    this.node = texture(table);
  }

  at(index: Node<"int">): Node<"vec4"> {
    return this.node
      .load(ivec2(index.bitAnd(ROW_TEXELS - 1), index.shiftRight(Math.log2(ROW_TEXELS))))
      .toVar();
  }
}
