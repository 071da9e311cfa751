export const DEFAULT_RELAY_PORT = 17600;
export const MAX_PEERS = 256;
/** Of any message but a snapshot. An input's JSON is escaped once more inside it. */
export const MAX_MESSAGE_BYTES = 8192;
export const MAX_MESSAGES_PER_SECOND = 1000;
/** What a peer may leave unacknowledged of its turns. */
export const MAX_BACKLOG_BYTES = 32 * 2 ** 20;
export const MAX_INPUTS_PER_TURN = 4096;
/** How much of a game the relay remembers, for peers that join or come back. */
export const LOG_MS = 120_000;
export const LOG_BYTES = 8 * 2 ** 20;
/** How long a room outlasts its last peer. */
export const EMPTY_ROOM_MS = 60_000;
