// Tabs are driven through the bare DevTools protocol. A Playwright page would turn on the network domain, in
// the page and in each worker, and that slows every WebSocket message that is being measured.

import { EventEmitter, once } from "node:events";
import type { Browser, CDPSession } from "playwright-core";
import { WebSocket } from "ws";
import { fetchText } from "../../fetch-text.ts";
import { Calls } from "../calls.ts";

const CONNECT_MS = 15_000;

/** The protocol's commands and events, as Playwright types them. */
export type Session = Pick<CDPSession, "send" | "on">;

/** A session with a whole browser. */
export interface BrowserLine {
  session: Session;
  /** Resolves when the browser has gone, or the way to it. */
  ended: Promise<unknown>;
  close(): Promise<void>;
}

/** A session over any carrier of the protocol's JSON. */
export class TextSession {
  readonly session: Session;
  private readonly calls = new Calls();
  private readonly events = new EventEmitter();

  constructor(transmit: (text: string) => void) {
    this.session = {
      send: (method: string, params?: object) =>
        this.calls.make((id) => transmit(JSON.stringify({ id, method, params }))),
      on: this.events.on.bind(this.events),
    } as unknown as Session;
  }

  receive(text: string): void {
    const { id, result, error, method, params } = JSON.parse(text);
    if (id === undefined) this.events.emit(method, params);
    else this.calls.settle(id, result, error?.message);
  }

  end(reason: string): void {
    this.calls.end(reason);
  }
}

/** Playwright leaves alone the pages of contexts that it did not make. */
export async function lineThrough(browser: Browser): Promise<BrowserLine> {
  return {
    session: await browser.newBrowserCDPSession(),
    ended: new Promise((resolve) => browser.on("disconnected", resolve)),
    close: () => browser.close(),
  };
}

/** To a Playwright server, or to a browser's own DevTools endpoint. */
export async function connectTo(endpoint: string): Promise<BrowserLine> {
  if (endpoint.startsWith("http")) {
    const { text } = await fetchText(new URL("/json/version", endpoint), CONNECT_MS);
    return openSocket((JSON.parse(text) as { webSocketDebuggerUrl: string }).webSocketDebuggerUrl);
  }
  if (new URL(endpoint).pathname.includes("/devtools/")) return openSocket(endpoint);
  const { chromium } = await import("playwright-core");
  return lineThrough(await chromium.connect(endpoint, { timeout: CONNECT_MS }));
}

async function openSocket(url: string): Promise<BrowserLine> {
  const socket = new WebSocket(url, { handshakeTimeout: CONNECT_MS, perMessageDeflate: false });
  await once(socket, "open");
  const carried = new TextSession((text) => socket.send(text));
  const ended = new Promise((resolve) => socket.on("close", resolve)).then(() =>
    carried.end("The browser has gone."),
  );
  socket.on("message", (data) => carried.receive(String(data)));
  socket.on("error", () => socket.terminate());
  return { session: carried.session, ended, close: async () => socket.terminate() };
}
