import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { pathOf } from "../../server/http/messages.ts";
import { SkeinError } from "../../shared/errors.ts";

const SIDE_FILE = /\.(bin|glbin|glbuf|png|jpe?g|webp|avif|ktx2|tga|bmp|gif|tiff?|dds)$/i;

/**
 * Serves a model with its buffers and images. Those may be in any folder (`../textures`), so the address holds
 * the whole path, behind a secret, and no other kind of file is given out.
 */
export async function serveModelFiles(file: string) {
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile()) {
    const fault =
      found === undefined
        ? "there is no such file"
        : found.isDirectory()
          ? "this is a folder"
          : "this is not a plain file";
    throw new SkeinError(
      "bad-file",
      `${file}: ${fault}.`,
      "Give a glTF, GLB, VRM or FBX file, or a ws:// address.",
    );
  }
  const model = pathToFileURL(file);
  const secret = `/${randomUUID()}`;

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    if (!pathOf(request).startsWith(`${secret}/`)) return false;
    const path = pathOn(model, pathOf(request).slice(secret.length));
    if (path !== resolve(file) && !SIDE_FILE.test(path)) return false;
    const stats = await stat(path).catch(() => undefined);
    if (!stats?.isFile()) return false;
    await pipeline(createReadStream(path), response.setHeader("Content-Length", stats.size));
    return true;
  }
  return { url: secret + model.pathname, handle };
}

/** Nothing, for an address that is no path. */
function pathOn({ host }: URL, pathname: string): string {
  try {
    return fileURLToPath(`file://${host}${pathname}`);
  } catch {
    return "";
  }
}
