// Captures what main's channels hand to the GPU, frame by frame, with the time and the camera.

import { encodeCapture } from "../../shared/capture/capture-file.ts";
import { capturedAlready, fullWarning, Taping } from "../../shared/capture/taping.ts";
import { RECORD_WORDS } from "../../shared/channel/record.ts";
import type { Backend } from "../gpu/create-renderer.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import type { PoseStore } from "../poses/store.ts";
import type { Runtime } from "../runtime.ts";
import type { ThreadCapture } from "./capture.ts";
import { checksumOnGpu } from "./main-checksum.ts";

/** A page's new kind, or records with whether they come from a catch-up. */
type Delivery = [page: number, kind: number] | [words: Int32Array, snap: boolean];

export interface ChannelFrame {
  /** Names the channel within the capture. */
  id: number;
  hiddenKind: number | undefined;
  /** The time shown, the horizon, the blend and the turn, as the shaders have them. */
  stamps: number[];
  deliveries: Delivery[];
}

export interface MainFrame {
  backend: Backend;
  size: [width: number, height: number];
  origin: number[];
  cameraWorld: number[];
  projection: number[];
  channels: ChannelFrame[];
}

export const stampsOf = ({ frame }: PoseLayer) => [frame.now, frame.horizon, frame.blend, frame.turn];

/** A channel drains into one capture only. */
const beingCaptured = new WeakSet<Runtime>();

export function captureMain(runtime: Runtime): ThreadCapture {
  if (beingCaptured.has(runtime)) throw capturedAlready();
  beingCaptured.add(runtime);
  const frames: Uint8Array[] = [];
  const taping = new Taping(({ bytes, isFull }) => {
    frames.push(bytes);
    if (isFull) console.warn(fullWarning("main"));
  }, false);
  const tapped = new Set<PoseLayer>();
  let open: { time: number; channels: ChannelFrame[] } | undefined;
  let nextId = 0;
  let isReleased = false;
  let stopped: Promise<Uint8Array<ArrayBuffer>> | undefined;

  function tap(layer: PoseLayer): void {
    const id = nextId++;
    tapped.add(layer);
    // The table is the snapshot: a catch-up delivers all of it.
    layer.reader.refill();
    layer.drainInto = (store) => {
      const deliveries = drainNoting(layer, store);
      open?.channels.push({
        id,
        hiddenKind: layer.hiddenKind,
        stamps: stampsOf(layer).map(({ value }) => value),
        deliveries,
      });
    };
  }

  /** Only once a frame has been drawn is its camera final. */
  function closeFrame(): void {
    if (open === undefined) return;
    const { backend, size, origin, camera } = runtime;
    const frame: MainFrame = {
      backend,
      size: [size.width, size.height],
      origin: origin.toArray(),
      cameraWorld: camera.matrixWorld.toArray(),
      projection: camera.projectionMatrix.toArray(),
      channels: open.channels,
    };
    taping.event(0, open.time, frame);
    open = undefined;
  }

  const stopListening = runtime.on("frame", ({ time }) => {
    closeFrame();
    if (taping.hasEnded) return release();
    open = { time, channels: [] };
    for (const layer of runtime.layers) if (!tapped.has(layer)) tap(layer);
  });

  function release(): void {
    if (isReleased) return;
    isReleased = true;
    beingCaptured.delete(runtime);
    stopListening();
    for (const layer of tapped) layer.drainInto = undefined;
  }

  async function finish(): Promise<Uint8Array<ArrayBuffer>> {
    const layers = runtime.layers.filter((layer) => tapped.has(layer));
    // Where a channel has gone since the last frame, the GPU no longer holds what that frame left.
    const isWhole = !taping.hasEnded && open?.channels.length === layers.length;
    closeFrame();
    release();
    taping.close(true, isWhole ? await checksumOnGpu(runtime.renderer, layers).catch(() => null) : null);
    return encodeCapture({ thread: "main", start: "snapshot" }, frames);
  }

  return { started: Promise.resolve(), stop: () => (stopped ??= finish()) };
}

function drainNoting(layer: PoseLayer, store: PoseStore): Delivery[] {
  const deliveries: Delivery[] = [];
  layer.reader.drain({
    setPageKind(page, kind) {
      deliveries.push([page, kind]);
      store.setPageKind(page, kind);
    },
    write(words, first, count, snap) {
      // Not `slice`, whose copy would be shared memory too.
      deliveries.push([
        new Int32Array(words.subarray(first * RECORD_WORDS, (first + count) * RECORD_WORDS)),
        snap,
      ]);
      store.write(words, first, count, snap);
    },
  });
  return deliveries;
}
