import { createHash, timingSafeEqual } from "node:crypto";
import { EventEmitter } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { Duplex } from "node:stream";
import type { Object3D } from "three";
import { WebSocketServer } from "ws";
import { checkInteger, messageOf, SkeinError } from "../../shared/errors.ts";
import { MAX_INPUT_BYTES, type StreamInput } from "../../shared/stream/input.ts";
import { codecsFor, type LayoutOverrides } from "../../shared/stream/layouts.ts";
import { serializeFrame } from "../../shared/stream/serialize.ts";
import type { Bloom } from "../../shared/stream/terms.ts";
import { closeServer, LOOPBACK, listen, urlHostname } from "../http/listen.ts";
import { refuseUpgrade, sendText } from "../http/messages.ts";
import { Client } from "./client.ts";
import { type SceneContent, SceneReader } from "./scene-reader.ts";
import type { StreamClient } from "./stream-client.ts";
import { type StreamView, viewportsOf } from "./viewports.ts";

/** For `startStreamer`. */
export interface StreamerOptions {
  /** Default 17700. 0 picks a free one. */
  port?: number;
  /** Default 127.0.0.1. */
  host?: string;
  /** Admits only clients that give this. */
  token?: string;
  /** Default 64. */
  maxClients?: number;
  /** For a receiver that expects other layouts than Skein's. */
  layouts?: LayoutOverrides;
  /** Hears once of each thing that cannot be streamed. Default: standard error. */
  onWarning?: (warning: SkeinError) => void;
}

/** For `streamer.send`. */
export interface SendOptions {
  /** By default the threshold is 1, the intensity 1 and the knee 0.5. */
  bloom?: Partial<Omit<Bloom, "enabled">>;
}

/** What a streamer tells of, as its listeners' arguments. */
export interface StreamerEvents {
  join: [client: StreamClient];
  leave: [client: StreamClient];
  input: [input: StreamInput, client: StreamClient];
}

/** What `send` was last given. The scene is read only when a client is ready for it. */
interface Offer {
  id: number;
  scene: Object3D;
  view: StreamView | ((client: StreamClient) => StreamView);
  bloom: Bloom | undefined;
  content?: SceneContent;
}

/** Listens for pages on a WebSocket. Nothing is sent until `send`. */
export async function startStreamer(options: StreamerOptions = {}): Promise<Streamer> {
  const { port = 17_700, host = LOOPBACK, token, maxClients = 64, layouts } = options;
  checkInteger("maxClients", maxClients, 1, 10_000);
  codecsFor(layouts);
  if (token !== undefined && (typeof token !== "string" || token === ""))
    throw new SkeinError("bad-argument", "The token is empty, or is not text.", "Give one, or leave it out.");
  // Or a client that vanished from a still scene would keep its place for good.
  const http = createServer({ keepAlive: true, keepAliveInitialDelay: 30_000 }, (_, response) =>
    sendText(response, 426, "This is a scene streamer. Open it with skein view."),
  );
  const bound = await listen(http, port, host);
  return new Streamer(http, `ws://${urlHostname(bound.address)}:${bound.port}`, { ...options, maxClients });
}

/** Sends a scene to the pages that connect. */
export class Streamer {
  private readonly events = new EventEmitter();
  private readonly sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_INPUT_BYTES,
    autoPong: false,
  });
  private readonly members = new Set<Client>();
  private readonly warned = new Set<string>();
  private readonly reader = new SceneReader((problem) =>
    this.warn(new SkeinError("unsupported-feature", problem, "The rest is streamed.")),
  );
  private offer: Offer | undefined;

  constructor(
    private readonly http: Server,
    readonly url: string,
    private readonly options: StreamerOptions & { maxClients: number },
  ) {
    http.on("upgrade", (request, socket, head) => this.upgrade(request, socket, head));
  }

  get clients(): ReadonlySet<StreamClient> {
    return this.members;
  }

  /**
   * Sends the scene as it is now. It never waits: a client that is behind, or that joins later, gets the last
   * frame when it is ready. A function gives each client a view of its own.
   */
  send(
    scene: Object3D,
    view: StreamView | ((client: StreamClient) => StreamView),
    { bloom }: SendOptions = {},
  ): void {
    if (!scene?.isObject3D)
      throw new SkeinError("bad-argument", "There is no scene to send.", "Call send(scene, camera).");
    // Now, even if no client is there to show it.
    if (typeof view !== "function") viewportsOf(view, 1);
    const id = ((this.offer?.id ?? 0) + 1) >>> 0;
    this.offer = {
      id,
      scene,
      view,
      bloom: bloom && { enabled: true, threshold: 1, intensity: 1, softKnee: 0.5, ...bloom },
    };
    for (const client of this.members) {
      client.owe();
      this.serve(client);
    }
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof StreamerEvents>(
    name: Name,
    listener: (...values: StreamerEvents[Name]) => void,
  ): () => void {
    const untyped = listener as (...values: unknown[]) => void;
    this.events.on(name, untyped);
    return () => void this.events.off(name, untyped);
  }

  /** Disconnects every client, and stops listening. */
  async close(): Promise<void> {
    this.sockets.close();
    for (const client of this.members) client.close();
    await closeServer(this.http);
  }

  private upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const { token, maxClients } = this.options;
    const given = new URLSearchParams(request.url?.split("?")[1]).get("token") ?? "";
    const digest = (text: string) => createHash("sha256").update(text).digest();
    if (token !== undefined && !timingSafeEqual(digest(given), digest(token))) {
      refuseUpgrade(stream, 401, "The streamer's token is missing or wrong.");
    } else if (this.members.size >= maxClients) {
      refuseUpgrade(stream, 503, "The streamer is full. Try again later.");
    } else {
      this.sockets.handleUpgrade(request, stream, head, (socket) => {
        const client: Client = new Client(socket, {
          onReady: () => this.catchUp(client),
          onInput: (input) => this.events.emit("input", input, client),
          onEnd: () => this.members.delete(client) && this.events.emit("leave", client),
        });
        this.members.add(client);
        this.events.emit("join", client);
        if (this.offer === undefined) return;
        client.owe();
        this.catchUp(client);
      });
    }
  }

  /** Outside `send`, there is no caller to throw to. */
  private catchUp(client: Client): void {
    try {
      this.serve(client);
    } catch (error) {
      const fix = "Check the scene and the view that send was given.";
      this.warn(
        error instanceof SkeinError
          ? error
          : new SkeinError("bad-argument", messageOf(error), fix, { cause: error }),
      );
    }
  }

  private serve(client: Client): void {
    const { offer } = this;
    if (offer === undefined || !client.wantsFrame) return;
    offer.content ??= this.reader.read(offer.scene);
    const { id, view, bloom, content } = offer;
    const viewports = viewportsOf(typeof view === "function" ? view(client) : view, client.height);
    const { lights, groups, catalog } = content;
    const resources = catalog.changesSince(client.holdings);
    client.send(serializeFrame({ id, viewports, resources, lights, groups, bloom }, this.options.layouts));
    client.holdings = catalog;
  }

  private warn(warning: SkeinError): void {
    if (this.warned.has(warning.message)) return;
    this.warned.add(warning.message);
    if (this.options.onWarning) this.options.onWarning(warning);
    else console.warn(warning.message);
  }
}
