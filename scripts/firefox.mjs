// Drives an installed Firefox over WebDriver BiDi. Playwright needs its own patched build, or a newer one than ESR.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";

/** It looks up no name and reports to nobody. */
const QUIET = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.update.enabled": false,
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.startup.page": 0,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
};

export async function launchFirefox(program, preferences = {}) {
  const profile = await mkdtemp(join(tmpdir(), "skein-firefox-"));
  const lines = Object.entries({ ...QUIET, ...preferences }).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  await writeFile(join(profile, "user.js"), lines.join(""));
  const flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"];
  const env = { ...process.env, MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" };
  const child = spawn(program, flags, { stdio: ["ignore", "ignore", "pipe"], env });
  const exited = once(child, "exit").finally(() => rm(profile, { recursive: true, maxRetries: 5 }));
  const address = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on(
      "line",
      (line) => /BiDi listening/.test(line) && resolve(line.split(" ").at(-1)),
    );
    exited.then(() => reject(new Error(`${program} ended before it could be driven.`)), reject);
  });

  const session = await connect(`${address}/session`);
  const { capabilities } = await session.send("session.new", { capabilities: {} });
  await session.send("session.subscribe", { events: ["log.entryAdded"] });
  return {
    version: () => capabilities.browserVersion,
    newPage: (options) => newPage(session, options),
    async close() {
      child.kill();
      await exited;
    },
  };
}

async function connect(url) {
  const socket = new WebSocket(url);
  await once(socket, "open");
  const waiting = new Map();
  const logListeners = new Map();
  let lastId = 0;
  socket.on("message", (data) => {
    const { type, id, result, message, params } = JSON.parse(data);
    if (type === "event") return logListeners.get(params.source.context)?.(params);
    const { resolve, reject } = waiting.get(id);
    waiting.delete(id);
    if (type === "success") resolve(result);
    else reject(new Error(message));
  });
  socket.on("close", () => {
    for (const { reject } of waiting.values()) reject(new Error("Firefox has closed."));
  });
  const send = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      socket.send(JSON.stringify({ id: lastId, method, params }));
    });
  return { send, logListeners };
}

/** The few members of Playwright's page that the tour uses. Values pass as JSON. */
async function newPage({ send, logListeners }, { viewport }) {
  // A tab behind another would get no frames.
  const { context } = await send("browsingContext.create", { type: "window" });
  await send("browsingContext.setViewport", { context, viewport });
  const act = (source) => send("input.performActions", { context, actions: [source] });
  const key = (type, value) => act({ type: "key", id: "keyboard", actions: [{ type, value }] });

  return {
    goto: (url) => send("browsingContext.navigate", { context, url, wait: "interactive" }),
    onLog: (listener) => logListeners.set(context, ({ level, text }) => listener(level, text)),
    addInitScript: (script) =>
      send("script.addPreloadScript", { functionDeclaration: `${script}`, contexts: [context] }),
    async evaluate(script, given) {
      const expression = `(async () => JSON.stringify(await (${script})(${JSON.stringify(given)}) ?? null))()`;
      const { result, exceptionDetails } = await send("script.evaluate", {
        expression,
        target: { context },
        awaitPromise: true,
      });
      if (exceptionDetails) throw new Error(exceptionDetails.text);
      return JSON.parse(result.value);
    },
    keyboard: { down: (value) => key("keyDown", value), up: (value) => key("keyUp", value) },
    screenshot: async () =>
      Buffer.from((await send("browsingContext.captureScreenshot", { context })).data, "base64"),
    close: () => send("browsingContext.close", { context }),
  };
}
