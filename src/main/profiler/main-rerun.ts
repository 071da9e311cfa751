import { HemisphereLight, PerspectiveCamera, RenderTarget } from "three/webgpu";
import { Rerun, type RerunReport, unpackChunk } from "../../shared/capture/rerun.ts";
import { unlessHung } from "../../shared/capture/unless-hung.ts";
import { Header } from "../../shared/channel/header.ts";
import { RECORD_WORDS, SLOT_BITS } from "../../shared/channel/record.ts";
import { PAGE_SHIFT, PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { createRuntime } from "../create-runtime.ts";
import { readPixels } from "../gpu/read-pixels.ts";
import { EXTRAPOLATED } from "../poses/motion.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import type { Runtime } from "../runtime.ts";
import { type ChannelFrame, type MainFrame, stampsOf } from "./main-capture.ts";
import { checksumOnGpu } from "./main-checksum.ts";

/** A frame that is drawn flat out must still let the browser hand its work to the GPU. */
const FRAMES_PER_YIELD = 4;
/** A slow GPU may fall twice this far behind. A wait for all frames at the end would look like a hang. */
const FRAMES_PER_MARK = 8;

/** Feeds a runtime of its own with what main's channels delivered, and draws each class with a stand-in. */
export async function rerunMain(
  frames: Uint8Array[],
  isRealTime: boolean,
  timeoutSeconds: number,
  given?: HTMLCanvasElement,
): Promise<RerunReport> {
  const first = frames[0] && (unpackChunk(frames[0]).events[0]?.[2] as MainFrame | undefined);
  const canvas = given ?? addCanvas(first?.size ?? [1, 1]);
  const camera = new PerspectiveCamera();
  const backend = first?.backend === "webgl2" ? "webgl2" : "auto";
  let runtime: Runtime | undefined;
  try {
    runtime = await createRuntime({ canvas, camera, backend, frameBudgetMs: false });
    runtime.scene.add(new HemisphereLight(0xffffff, 0x334455, 2.5));
    const stage = new MainStage(runtime);
    // A timer sees only a wait that never ends, such as one for the GPU. A busy page needs a watch from outside.
    return await unlessHung(window, timeoutSeconds, (pulse) => stage.play(frames, isRealTime, pulse));
  } finally {
    await runtime?.dispose();
    if (given === undefined) canvas.remove();
  }
}

class MainStage {
  private readonly layers = new Map<number, PoseLayer>();
  private readonly marker = new RenderTarget(1, 1, { depthBuffer: false });
  private lastMark: Promise<unknown> | undefined;

  constructor(private readonly runtime: Runtime) {
    runtime.adopt({ dispose: () => this.keepOnly([]) });
    runtime.adopt(this.marker);
  }

  async play(frames: Uint8Array[], isRealTime: boolean, pulse: Int32Array): Promise<RerunReport> {
    const sleep = (milliseconds: number) => new Promise<void>((resolve) => setTimeout(resolve, milliseconds));
    let drawn = 0;
    const report = await new Rerun().play(frames, isRealTime, {
      now: () => performance.now(),
      sleep,
      deliver: (_, frame, at) => this.draw(frame as MainFrame, at),
      rest: async () => {
        if (++drawn % FRAMES_PER_MARK === 0) await this.markGpu();
        if (drawn % FRAMES_PER_YIELD === 0) await sleep(0);
      },
      pulse,
    });
    await this.lastMark;
    const checksum = await checksumOnGpu(this.runtime.renderer, this.runtime.layers);
    const matched = report.expected === null ? null : checksum === report.expected;
    return { ...report, checksum, matched, partedBy: null };
  }

  /** Waits until the GPU has come as far as the last mark, and sets another. */
  private async markGpu(): Promise<void> {
    const { renderer } = this.runtime;
    await this.lastMark;
    renderer.initRenderTarget(this.marker);
    this.lastMark = readPixels(renderer, this.marker).catch(() => {});
  }

  private draw({ origin, cameraWorld, projection, channels }: MainFrame, time: number): void {
    const { runtime } = this;
    const { camera } = runtime;
    this.keepOnly(channels);
    for (const channel of channels) this.feed(channel);
    const [x = 0, y = 0, z = 0] = origin;
    if (!runtime.origin.equals({ x, y, z })) runtime.setOrigin({ x, y, z });
    camera.matrix.fromArray(cameraWorld).decompose(camera.position, camera.quaternion, camera.scale);
    camera.projectionMatrixInverse.copy(camera.projectionMatrix.fromArray(projection)).invert();
    runtime.drawFrameAt(time);
  }

  private keepOnly(channels: ChannelFrame[]): void {
    for (const [id, layer] of this.layers) {
      if (channels.some((channel) => channel.id === id)) continue;
      this.runtime.removeLayer(layer);
      this.layers.delete(id);
    }
  }

  private feed({ id, hiddenKind, stamps, deliveries }: ChannelFrame): void {
    const layer = this.layers.get(id) ?? this.addLayer(id);
    layer.hiddenKind = hiddenKind;
    layer.drainInto = (store) => {
      for (const [at, uniform] of stampsOf(layer).entries()) uniform.value = stamps[at]!;
      for (const [first, second] of deliveries) {
        if (typeof first === "number") store.setPageKind(first, second as number);
        else store.write(first, 0, first.length / RECORD_WORDS, second as boolean);
      }
    };
  }

  private addLayer(id: number): PoseLayer {
    // Nothing is picked in a rerun, so the layer needs no real owner.
    const layer = this.runtime.addLayer(EXTRAPOLATED, { count: 0, pose: () => null });
    // Drawing asks the header how full each page is. A capture does not say, so all count as full.
    const header = Header.allocate(2 ** (SLOT_BITS - PAGE_SHIFT));
    header.pageTops.fill(PAGE_SLOTS);
    layer.attach({ role: "header", buffer: header.buffer });
    this.layers.set(id, layer);
    return layer;
  }
}

function addCanvas([width, height]: [number, number]): HTMLCanvasElement {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  return canvas;
}
