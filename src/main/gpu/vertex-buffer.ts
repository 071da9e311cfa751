import { InstancedInterleavedBuffer, type WebGPURenderer } from "three/webgpu";
import { glBufferFor, glOf, releaseAttribute } from "./internals.ts";

/** A WebGL 2 buffer of instanced attributes that has no JavaScript copy, and grows as it is written. */
export class VertexBuffer {
  readonly data: InstancedInterleavedBuffer;
  private readonly gl: WebGL2RenderingContext;
  private readonly buffer: WebGLBuffer;

  constructor(
    private readonly renderer: WebGPURenderer,
    private readonly wordsEach: number,
    private capacity: number,
  ) {
    this.data = new InstancedInterleavedBuffer(new Uint32Array(wordsEach), wordsEach);
    this.gl = glOf(renderer);
    this.buffer = glBufferFor(renderer, this.data);
    this.allocate(this.buffer, capacity);
  }

  /** Straight from `words`, which may be shared memory. Positions and the count are in instances. */
  write(to: number, words: Int32Array, first: number, count: number): void {
    const { gl, wordsEach } = this;
    // One to spare, since an instance's attributes may reach into the next.
    if (to + count >= this.capacity) this.grow(2 ** Math.ceil(Math.log2(to + count + 1)), to);
    // Fresh storage, so that the write need not wait for the last frame's draws.
    else if (to === 0) this.allocate(this.buffer, this.capacity);
    // The copy targets, because three.js tracks what is bound to the others.
    gl.bindBuffer(gl.COPY_WRITE_BUFFER, this.buffer);
    gl.bufferSubData(gl.COPY_WRITE_BUFFER, 4 * wordsEach * to, words, wordsEach * first, wordsEach * count);
  }

  dispose(): void {
    releaseAttribute(this.renderer, this.data);
    this.gl.deleteBuffer(this.buffer);
  }

  /** three.js's vertex arrays name this very buffer, so what is kept goes out to a spare one and back. */
  private grow(capacity: number, kept: number): void {
    const spare = this.gl.createBuffer();
    this.allocate(spare, kept);
    this.copy(this.buffer, spare, kept);
    this.allocate(this.buffer, capacity);
    this.copy(spare, this.buffer, kept);
    this.gl.deleteBuffer(spare);
    this.capacity = capacity;
  }

  private allocate(buffer: WebGLBuffer, count: number): void {
    const { gl } = this;
    gl.bindBuffer(gl.COPY_WRITE_BUFFER, buffer);
    gl.bufferData(gl.COPY_WRITE_BUFFER, 4 * this.wordsEach * count, gl.STREAM_DRAW);
  }

  private copy(from: WebGLBuffer, to: WebGLBuffer, count: number): void {
    const { gl } = this;
    gl.bindBuffer(gl.COPY_READ_BUFFER, from);
    gl.bindBuffer(gl.COPY_WRITE_BUFFER, to);
    gl.copyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, 0, 0, 4 * this.wordsEach * count);
  }
}
