// The only code that reaches behind three.js's public API. Its attributes need a JavaScript copy of all
// their data and cannot be resized, and a channel can afford neither. Check this file at each upgrade.

import { type InterleavedBuffer, StorageBufferAttribute, type WebGPURenderer } from "three/webgpu";

interface BackendInternals {
  device: GPUDevice;
  gl: WebGL2RenderingContext;
  has(attribute: object): boolean;
  /** Makes an entry if there is none. */
  get(attribute: object): { buffer?: GPUBuffer; bufferGPU?: WebGLBuffer };
}

const internalsOf = (renderer: WebGPURenderer) => renderer.backend as unknown as BackendInternals;

export const deviceOf = (renderer: WebGPURenderer): GPUDevice => internalsOf(renderer).device;
export const glOf = (renderer: WebGPURenderer): WebGL2RenderingContext => internalsOf(renderer).gl;

/** An attribute that stands for `buffer`. three.js binds a buffer that it finds, and makes none. */
export function attributeFor(renderer: WebGPURenderer, buffer: GPUBuffer): StorageBufferAttribute {
  const attribute = new StorageBufferAttribute(new Uint32Array(4), 4);
  internalsOf(renderer).get(attribute).buffer = buffer;
  return attribute;
}

/** Undefined until the first draw, when three.js uploads the whole array. */
export function glBufferOf(renderer: WebGPURenderer, data: InterleavedBuffer): WebGLBuffer | undefined {
  const backend = internalsOf(renderer);
  return backend.has(data) ? backend.get(data).bufferGPU : undefined;
}
