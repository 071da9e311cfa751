import { realpath } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { basename, join, relative, sep } from "node:path";
import { contentType } from "mime-types";
import send from "send";
import { messageOf } from "../../shared/errors.ts";
import { refusalOfStranger } from "./callers.ts";
import { closeServer, LOOPBACK, listen, urlHostname } from "./listen.ts";
import { pathOf, sendText } from "./messages.ts";

export interface StaticServerOptions {
  /** Served first, by their paths without the leading slash. Read at each request, so they may change. */
  files?: { get(path: string): string | Uint8Array | undefined };
  /** Served where `files` has nothing. */
  folder?: string;
  /** Default 0, which picks a free one. */
  port?: number;
  host?: string;
  /** Sees each request before the files do, and returns true if it has taken it. */
  handle?(request: IncomingMessage, response: ServerResponse): boolean | Promise<boolean>;
  /** Hears the real path of each file that is served from the folder. */
  onFile?(path: string): void;
}

export interface StaticServer {
  /** Ends in a slash. */
  readonly url: string;
  readonly http: Server;
  close(): Promise<void>;
}

/** Shared memory needs these on the page, and a worker is refused unless its script has them too. */
export const ISOLATION_HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
  "Cross-Origin-Resource-Policy": "same-origin",
} as const;

const KEY_FILE = /\.(pem|key|p12|pfx)$/i;

/** Serves a cross-origin isolated page from memory, from a folder, or both. */
export async function startStaticServer(options: StaticServerOptions): Promise<StaticServer> {
  const { port = 0, host = LOOPBACK } = options;
  const folder = options.folder === undefined ? undefined : await realpath(options.folder);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = refusalOfStranger(request, host);
    if (refusal) return sendText(response, 403, refusal);
    if (await options.handle?.(request, response)) return;
    if (request.method !== "GET" && request.method !== "HEAD") {
      return sendText(response.setHeader("Allow", "GET, HEAD"), 405, "Files are read with GET.");
    }
    const path = requestedFile(request);
    if (path === null) return sendText(response, 400, "The path is not validly percent-encoded.");

    const contents = options.files?.get(path);
    if (contents !== undefined) {
      response.setHeader("Content-Type", contentType(basename(path)) || "application/octet-stream");
      return void response.end(contents);
    }
    const file = folder && (await findInFolder(folder, path));
    if (!file) return sendText(response, 404, `There is no /${path}.`);
    options.onFile?.(file);
    sendFile(request, response, folder, file);
  }

  const http = createServer({ requireHostHeader: false }, (request, response) => {
    for (const [name, value] of Object.entries(ISOLATION_HEADERS)) response.setHeader(name, value);
    response.setHeader("Cache-Control", "no-cache").setHeader("X-Content-Type-Options", "nosniff");
    answer(request, response).catch((error: unknown) => abandon(response, 500, messageOf(error)));
  });
  const bound = await listen(http, port, host);
  return { url: `http://${urlHostname(bound.address)}:${bound.port}/`, http, close: () => closeServer(http) };
}

/** The real path of `path` in `folder`, itself a real path. Null if it is missing, hidden or leads outside. */
async function findInFolder(folder: string, path: string): Promise<string | null> {
  if (isHidden(path)) return null;
  const file = await realpath(join(folder, path)).catch(() => null);
  return file?.startsWith(join(folder, sep)) && !isHidden(relative(folder, file)) ? file : null;
}

/** The decoded path without its leading slash, or null if it cannot be decoded. */
function requestedFile(request: IncomingMessage): string | null {
  try {
    return decodeURIComponent(pathOf(request)).replace(/\/$/, "/index.html").slice(1);
  } catch {
    return null;
  }
}

/** A dotfile, what is in a dot folder, or a key. */
export function isHidden(path: string): boolean {
  return /(^|[\\/])\./.test(path) || KEY_FILE.test(path);
}

function sendFile(request: IncomingMessage, response: ServerResponse, root: string, file: string): void {
  // Left to itself, `send` would answer these two cases without the isolation headers.
  send(request, encodeURIComponent(relative(root, file)), { root, index: false })
    .on("directory", () =>
      response.writeHead(302, { Location: `./${pathOf(request).split("/").at(-1)}/` }).end(),
    )
    .on("error", ({ status = 500 }) => abandon(response, status, "The file could not be sent as asked."))
    .pipe(response);
}

function abandon(response: ServerResponse, status: number, text: string): void {
  if (response.headersSent) {
    response.destroy();
  } else {
    response.removeHeader("Content-Length");
    sendText(response, status, text);
  }
}
