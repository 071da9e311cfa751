// What reaches behind three.js's public API. Its attributes need a JavaScript copy of all their data and
// cannot be resized, and a channel can afford neither. docs/dependencies.md lists what else to check at an upgrade.

import { type InterleavedBuffer, StorageBufferAttribute, type WebGPURenderer } from "three/webgpu";

interface BackendInternals {
  device: GPUDevice;
  gl: WebGL2RenderingContext;
  state: { drawBuffers(context: object, framebuffer: WebGLFramebuffer | null): void };
  createAttribute(attribute: object): void;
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

/** Makes the buffer now, so that it can be resized and written before the first draw. */
export function glBufferFor(renderer: WebGPURenderer, data: InterleavedBuffer): WebGLBuffer {
  const backend = internalsOf(renderer);
  backend.createAttribute(data);
  return backend.get(data).bufferGPU!;
}

/** Interleaved buffers have no `dispose`, and the renderer's books would keep what drew with this one. */
export function releaseAttribute(renderer: WebGPURenderer, data: InterleavedBuffer): void {
  (renderer as unknown as { _attributes: { delete(attribute: object): void } })._attributes.delete(data);
}

/** WebXR emulators give the canvas's own framebuffer, which is null, and three.js would use that as a weak key. */
export function allowNullFramebuffer(renderer: WebGPURenderer): void {
  const { state } = internalsOf(renderer);
  const { drawBuffers } = Object.getPrototypeOf(state) as typeof state;
  state.drawBuffers = (context, framebuffer) => {
    if (framebuffer !== null) drawBuffers.call(state, context, framebuffer);
  };
}
