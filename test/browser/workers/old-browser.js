import "../../../src/workers/net/entry.ts";

// The net worker looks for it only when the page opens a zone.
delete globalThis.WebTransport;
