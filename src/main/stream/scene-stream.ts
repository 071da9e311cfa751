import { Color } from "three/webgpu";
import { checkInteger, SkeinError } from "../../shared/errors.ts";
import type {
  StreamApi,
  StreamNotice,
  StreamSettings,
  StreamStats,
  StreamStatus,
} from "../../shared/stream/contract.ts";
import { codecsFor, type LayoutOverrides } from "../../shared/stream/layouts.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { Emitter } from "../emitter.ts";
import { openFeed } from "../entity-feed.ts";
import type { Runtime } from "../runtime.ts";
import { whenLive } from "../when-live.ts";
import { startWorker, type WorkerHandle } from "../workers/start-worker.ts";
import { FrameInbox, type ShownFrame } from "./frame-inbox.ts";
import { forwardInput } from "./input.ts";
import { Picture } from "./picture.ts";
import { Resources } from "./resources.ts";

/** For `connectStream`. */
export interface StreamOptions {
  /** Default true: the canvas's pointer, keys and size go to the streamer. With false, nothing is ever sent. */
  input?: boolean;
  /** For a sender whose vertices, materials or lights are not laid out as Skein's are. */
  layouts?: LayoutOverrides;
  /** Of meshes, textures and materials together. Default 256 MiB. A frame that would pass it is rejected. */
  maxResourceBytes?: number;
  /** For a streamer that asks for one. */
  token?: string | null;
  /** Starts the net worker, where a bundler needs that done its own way. */
  worker?: () => Worker;
}

/** What a streamed scene tells of. */
export interface StreamEvents {
  status: StreamStatus;
  /** A new frame is about to be drawn. The same object every time: copy what you keep. */
  frame: ShownFrame;
}

const BLACK = new Color(0);

const createNetWorker = () =>
  new Worker(new URL("../../workers/net/stream.ts", import.meta.url), { type: "module", name: "net" });

/**
 * Draws a streamer's frames in place of the runtime's scene. It resolves once the net worker runs, which then
 * connects, and reconnects for as long as it takes.
 */
export function connectStream(
  runtime: Runtime,
  url: string | URL,
  options: StreamOptions = {},
): Promise<SceneStream> {
  return openFeed(
    runtime,
    () => new SceneStream(runtime),
    (stream) => stream.open(streamSettings(url, options), options),
  );
}

/** The page's handle on a streamed scene. */
export class SceneStream extends Emitter<StreamEvents> {
  private currentStatus: StreamStatus = { state: "connecting", failures: 0 };
  private worker!: WorkerHandle<StreamApi, StreamNotice>;
  private readonly resources = new Resources();
  private readonly inbox = new FrameInbox(this.resources, (version) => this.worker.tell("taken", [version]));
  private picture: Picture;
  /** Undefined once disposed. */
  private cleanups: (() => void)[] | undefined;

  /** @internal */
  constructor(private readonly runtime: Runtime) {
    super();
    const release = runtime.adopt(this);
    const { render } = runtime;
    this.picture = new Picture(runtime.renderer, this.resources);
    runtime.render = this.render;
    this.cleanups = [
      release,
      runtime.on("frame", this.update),
      runtime.on("renderer", (renderer) => {
        this.picture.dispose();
        this.picture = new Picture(renderer, this.resources);
        this.inbox.repeat();
      }),
      () => {
        if (runtime.render === this.render) runtime.render = render;
        this.picture.dispose();
        this.resources.clear();
        runtime.withdraw(this);
        this.setStatus({ state: "closed", failures: 0 });
      },
    ];
  }

  get status(): Readonly<StreamStatus> {
    return this.currentStatus;
  }

  /** The frame on screen, or null before the first. */
  get frame(): ShownFrame | null {
    return this.inbox.shown;
  }

  stats(): Promise<StreamStats> {
    return this.worker.call("stats", []);
  }

  /** Resolves when the streamer is connected. Rejects only if the stream is closed first. */
  whenLive(): Promise<void> {
    return whenLive(this, "stream");
  }

  /** Closes the connection, ends the worker, frees the resources, and lets the runtime draw its own scene again. */
  dispose(): void {
    const { cleanups = [] } = this;
    this.cleanups = undefined;
    for (const cleanup of cleanups) cleanup();
    this.removeListeners();
  }

  /** @internal */
  async open(settings: StreamSettings, { worker: create = createNetWorker, input = true }: StreamOptions) {
    const { runtime } = this;
    const worker = await startWorker<StreamApi, StreamNotice>({
      name: "net",
      create,
      onNotice: (notice) => this.hear(notice),
      runtime,
      onRestart: () => {
        this.inbox.forgetSender();
        this.worker.tell("open", [settings]);
        this.setStatus({ state: "reconnecting", failures: 0 });
      },
      onCrash: () => this.dispose(),
    });
    this.worker = worker;
    // If it was disposed meanwhile, the call below rejects and says so.
    if (this.cleanups === undefined) worker.dispose();
    this.cleanups?.push(() => worker.dispose());
    if (input) {
      const place = (x: number, y: number, viewport?: number) => this.picture.views.locate(x, y, viewport);
      this.cleanups?.push(forwardInput(runtime, this, place, (event) => worker.tell("send", [event])));
    }
    await worker.call("open", [settings]);
  }

  private readonly update = (): void => {
    const slot = this.inbox.take();
    if (slot === undefined) return;
    this.picture.load(slot);
    this.emit("frame", this.inbox.shown!);
  };

  private readonly render = (): void => {
    const { background } = this.runtime.scene;
    this.picture.render(background instanceof Color ? background : BLACK);
  };

  private hear(notice: StreamNotice): void {
    const { runtime } = this;
    if (notice.type === "delivery") this.inbox.receive(notice.delivery);
    else if (notice.type === "warning") runtime.report(unpackError(notice.error) as SkeinError);
    else {
      if (notice.error) runtime.report(unpackError(notice.error) as SkeinError, this);
      else runtime.withdraw(this);
      this.setStatus(notice.status);
    }
  }

  private setStatus(status: StreamStatus): void {
    this.currentStatus = status;
    this.emit("status", status);
  }
}

function streamSettings(given: string | URL, options: StreamOptions): StreamSettings {
  const { layouts = {}, maxResourceBytes = 256 * 2 ** 20, token } = options;
  const url = given && URL.canParse(given, location.href) ? new URL(given, location.href) : undefined;
  if (url === undefined || !/^wss?:$/.test(url.protocol)) {
    const fix = "Give a WebSocket's, such as ws://127.0.0.1:17700.";
    throw new SkeinError("bad-argument", `"${given}" is not a streamer's address.`, fix);
  }
  url.hash = "";
  codecsFor(layouts);
  checkInteger("maxResourceBytes", maxResourceBytes, 1, 2 ** 32);
  return { url: url.href, token: token ?? undefined, layouts, maxResourceBytes };
}
