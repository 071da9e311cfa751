/** Lets comlink speak over either end of a forked process's channel. */
export function processEndpoint(peer) {
  const messages = new EventTarget();
  peer.on("message", (data) => messages.dispatchEvent(new MessageEvent("message", { data })));
  return Object.assign(messages, { postMessage: (data) => peer.send(data) });
}
