// What the page and a game's own producing worker say to each other.

import type { ChannelBuffer } from "./channel/header.ts";

export interface ChannelApi {
  open(maxEntities: number): Promise<void>;
  invoke(method: string, parameters: unknown[]): unknown;
}

export type ChannelNotice = ChannelBuffer;
