// The DevTools protocol for a page and each of its workers. Playwright has no session for a worker, so its
// messages go inside the page's.

/** Resolves with `{ name, url, send }` for the page, and then for each worker that is running. */
export async function attachThreads(page) {
  const session = await page.context().newCDPSession(page);
  const threads = [{ name: "main", url: page.url(), send: (...message) => session.send(...message) }];
  const waiting = new Map();
  let lastId = 0;
  session.on("Target.receivedMessageFromTarget", ({ message }) => {
    const { id, result } = JSON.parse(message);
    waiting.get(id)?.(result);
    waiting.delete(id);
  });
  session.on("Target.attachedToTarget", ({ sessionId, targetInfo: { title, url } }) => {
    const send = (method, params) =>
      new Promise((resolve, reject) => {
        waiting.set(++lastId, resolve);
        const message = JSON.stringify({ id: lastId, method, params });
        session.send("Target.sendMessageToTarget", { sessionId, message }).catch(reject);
      });
    threads.push({ name: title, url, send });
  });
  await session.send("Target.setAutoAttach", {
    autoAttach: true,
    waitForDebuggerOnStart: false,
    flatten: false,
  });
  return threads;
}
