// What `skein view ws://...` and its page say to each other.

import type { PackedError } from "../worker-contract.ts";
import type { StreamStats } from "./contract.ts";
import type { LayoutOverrides } from "./layouts.ts";

/** The page fetches it from this path. */
export const REQUEST_PATH = "/stream.json";

export interface StreamRequest {
  url: string;
  layouts?: LayoutOverrides;
  /** For how long `watch` does. Without it, the page is for a person. */
  seconds?: number;
}

export interface StreamReport extends StreamStats {
  /** Of the last frame. */
  width: number;
  height: number;
  backend: string;
  warnings: { code: string; message: string }[];
}

/** The page's `streamViewer` global. */
export interface StreamViewer {
  watch(): Promise<{ report: StreamReport } | { error: PackedError }>;
  /** The last frame at its own size, as a PNG in base64. */
  screenshot(): Promise<string>;
}
