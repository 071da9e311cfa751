import { storage } from "three/tsl";
import type { StorageBufferAttribute, StorageBufferNode, WebGPURenderer } from "three/webgpu";
import { attributeFor, deviceOf } from "./internals.ts";

/** `GPUBufferUsage.STORAGE | INDIRECT | COPY_DST | COPY_SRC`. */
const USAGE = 0x80 | 0x100 | 0x08 | 0x04;

/** A WebGPU storage buffer that has no JavaScript copy, and grows without recompiling its shaders. */
export class StorageBuffer<Type extends "uint" | "uvec4" | "vec4"> {
  readonly node: StorageBufferNode<Type>;
  private buffer: GPUBuffer;
  private readonly device: GPUDevice;
  private readonly queue: GPUQueue;

  constructor(
    private readonly renderer: WebGPURenderer,
    type: Type,
    private readonly label: string,
    private bytes: number,
  ) {
    this.device = deviceOf(renderer);
    this.queue = this.device.queue;
    this.buffer = this.device.createBuffer({ label, size: bytes, usage: USAGE });
    this.node = storage(
      attributeFor(renderer, this.buffer),
      type as "uint",
    ) as unknown as StorageBufferNode<Type>;
  }

  get attribute(): StorageBufferAttribute {
    return this.node.value as StorageBufferAttribute;
  }

  /** Grows to the next power of two, if it holds fewer than `bytes`. */
  reserve(bytes: number): void {
    if (bytes > this.bytes) this.grow(2 ** Math.ceil(Math.log2(bytes)));
  }

  /** The contents move on the GPU, so main's time does not depend on their size. */
  grow(bytes: number): void {
    const larger = this.device.createBuffer({ label: this.label, size: bytes, usage: USAGE });
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(this.buffer, 0, larger, 0, this.bytes);
    this.queue.submit([encoder.finish()]);
    this.dispose();
    this.buffer = larger;
    this.bytes = bytes;
    this.node.value = attributeFor(this.renderer, larger);
  }

  /** Straight from `words`, which may be shared memory. Offsets and the count are in words. */
  write(to: number, words: Int32Array | Float32Array, from: number, count: number): void {
    this.queue.writeBuffer(this.buffer, 4 * to, words as Int32Array<ArrayBuffer>, from, count);
  }

  dispose(): void {
    this.attribute.dispose();
    this.buffer.destroy();
  }
}
