export { type BakedClip, type ClipStart, playClip } from "../../shared/animation/clip-data.ts";
export type { Motion } from "../../shared/channel/row.ts";
export { type ErrorCode, SkeinError } from "../../shared/errors.ts";
export { type ChannelContext, type ChannelWriter, type EntityEditor, serveChannel } from "./serve-channel.ts";
