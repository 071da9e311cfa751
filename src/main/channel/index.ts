export { type Channel, type ChannelOptions, openChannel } from "./channel.ts";
