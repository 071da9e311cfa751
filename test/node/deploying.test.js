import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { startZone } from "../../src/server/index.ts";
import { readRefusal } from "../../src/shared/wire/packed/packets.ts";
import { issueChain, ROOT_PEM, RSA } from "./support/authority.js";
import { eventually, runSkein, startSkein, temporaryFolder } from "./support/processes.ts";
import { connectWebTransport, startTestZone } from "./support/zone-clients.ts";

afterEach(() => void vi.unstubAllEnvs());

const VECTORS = readFileSync("docs/packed-vectors.jsonl", "utf8").trim().split("\n").map(JSON.parse);
const SMALL = { entities: 5, webtransport: false };
const pathsIn = (folder) => ({ certFile: join(folder, "chain.pem"), keyFile: join(folder, "key.pem") });
const listAt = async (url) => (await (await fetch(url)).json()).data.shards;
const namesAt = async (url) => (await listAt(url)).map(({ name }) => name);

async function getSecurely(url) {
  const [response] = await once(get(url, { ca: ROOT_PEM, agent: false }), "response");
  return { certifiedAs: response.socket.getPeerCertificate().subject.CN, body: await text(response) };
}

/** Resolves to "in", or to the code of the refusal. */
async function knock(url, token) {
  const socket = new WebSocket(token === undefined ? url : `${url}?token=${token}`, { ca: ROOT_PEM });
  onTestFinished(() => socket.terminate());
  const [packet] = await once(socket, "message");
  return packet[2] === 2 ? readRefusal(packet).code : "in";
}

test("a chain serves WebTransport, wss and https, and its renewal disturbs no one", async () => {
  const folder = temporaryFolder({ ...(await issueChain("first")), "root.pem": ROOT_PEM });
  vi.stubEnv("DENO_CERT", join(folder, "root.pem"));
  const { zone, warnings } = await startTestZone({
    entities: 5,
    dialect: "adr",
    certificate: pathsIn(folder),
  });
  const early = connectWebTransport(zone);
  await eventually(() => expect(early.seen().ids).toBe(5));
  expect([zone.certHash, zone.websocket]).toEqual([null, `wss://127.0.0.1:${zone.port}/zone`]);
  expect(await knock(zone.websocket)).toBe("in");
  expect(JSON.parse((await getSecurely(zone.shardsUrl)).body).data.shards).toMatchObject([
    { cert_hash: "", webtransport: true, websocket: zone.websocket, clients: 2 },
  ]);

  const second = await issueChain("second", { algorithm: RSA, days: 400 });
  writeFileSync(join(folder, "chain.pem"), second["chain.pem"]);
  await eventually(() => expect(warnings[0].message).toContain("is not the key"));
  expect((await getSecurely(zone.shardsUrl)).certifiedAs).toBe("first");
  writeFileSync(join(folder, "key.pem"), second["key.pem"]);
  await eventually(async () => expect((await getSecurely(zone.shardsUrl)).certifiedAs).toBe("second"));

  // This client knows only the new certificate.
  const hash = new X509Certificate(second["chain.pem"]).fingerprint256;
  const late = connectWebTransport({ url: zone.url, certHash: hash.replaceAll(":", "") });
  const { tick } = zone;
  await eventually(() => expect(Math.min(early.seen().tick, late.seen().tick)).toBeGreaterThan(tick));
  const { body } = await getSecurely(new URL("/metrics", zone.shardsUrl));
  const expiry = Number(/^skein_certificate_expiry_timestamp_seconds (.+)/m.exec(body)[1]);
  expect(Math.round((expiry - Date.now() / 1000) / 86_400)).toBe(400);
  expect(warnings).toHaveLength(1);

  // One that never finishes its handshake must not hold up the end.
  const mute = connect(zone.port, "127.0.0.1").on("error", () => {});
  await once(mute, "connect");
  await zone.close();
});

test("files that no browser could use are refused at the start, by name", async () => {
  const good = await issueChain("good");
  const cases = [
    [{ "key.pem": good["key.pem"] }, "chain.pem cannot be read"],
    [{ ...good, "chain.pem": good["chain.pem"].slice(0, -90) }, "cut short"],
    [{ ...good, "key.pem": good["chain.pem"] }, "holds no private key"],
    [{ ...good, "chain.pem": ROOT_PEM + good["chain.pem"] }, "not the key of the first certificate"],
    [await issueChain("weak", { algorithm: { ...RSA, modulusLength: 1024 } }), "neither RSA of 2,048"],
    [await issueChain("old", { days: -1 }), "expired on"],
    [good, "not for us.localhost, but for DNS:eu.localhost", "us.localhost:443"],
  ];
  for (const [files, problem, publicAddress] of cases) {
    const certificate = pathsIn(temporaryFolder(files));
    await expect(startZone({ ...SMALL, port: 0, certificate, publicAddress })).rejects.toMatchObject({
      code: "bad-file",
      message: expect.stringContaining(problem),
    });
  }
  for (const options of [
    { certificate: { certFile: "chain.pem" } },
    { publicAddress: "https://eu.localhost" },
    { publicAddress: "eu.localhost:70000" },
    { publicWebsocket: "eu.localhost/zone" },
    { alsoList: ["127.0.0.1:17501"] },
    { token: "one", authenticate: () => "two" },
  ])
    await expect(startZone({ ...SMALL, port: 0, ...options })).rejects.toMatchObject({
      code: "bad-argument",
    });
});

test("authenticate judges each client, and the game learns who it is", async () => {
  const asked = new Map();
  const authenticate = (token) => {
    if (token === "fault") throw new Error("the database is down");
    return token.startsWith("slow") ? new Promise((resolve) => asked.set(token, resolve)) : undefined;
  };
  const users = [];
  const source = { count: 0, read() {}, onMessage: ({ user }) => users.push(user) };
  const { zone, warnings } = await startTestZone({
    webtransport: false,
    source,
    authenticate,
    maxClients: 1,
  });
  const answers = await Promise.all(
    [undefined, "x", "fault", "fault"].map((token) => knock(zone.websocket, token)),
  );
  expect(answers).toEqual(["bad-token", "bad-token", "connection-refused", "connection-refused"]);
  expect(warnings.map(({ message }) => message)).toEqual([expect.stringContaining("the database is down")]);

  const [gone, ada] = ["slow-gone", "slow-ada"].map(
    (token) => new WebSocket(`${zone.websocket}?token=${token}`),
  );
  onTestFinished(() => ada.terminate());
  const bob = knock(zone.websocket, "slow-bob");
  await Promise.all([once(gone, "open"), once(ada, "open"), eventually(() => expect(asked.size).toBe(3))]);
  expect(zone.clients.websocket).toBe(0);
  gone.close();
  await once(gone, "close");
  await fetch(zone.shardsUrl);
  for (const name of ["gone", "ada", "bob"]) asked.get(`slow-${name}`)(name);
  expect(await bob).toBe("zone-full");

  for (const line of VECTORS.filter(({ from }) => from === "client")) ada.send(Buffer.from(line.hex, "hex"));
  await eventually(() => expect(users).toEqual(["ada"]));
});

test("zones list each other once, by their public addresses, for as long as they answer", async () => {
  const { zone: us } = await startTestZone({
    ...{ ...SMALL, name: "us", maxClients: 9 },
    ...{ publicAddress: "us.localhost:443", publicWebsocket: "/us/zone" },
  });
  const { zone: twin } = await startTestZone({ ...SMALL, name: "eu" });
  const { zone: taken } = await startTestZone(SMALL);
  await taken.close();
  const alsoList = [taken.shardsUrl, us.shardsUrl, twin.shardsUrl];
  const { zone: eu, warnings } = await startTestZone({ ...SMALL, name: "eu", port: taken.port, alsoList });
  const { zone: asia } = await startTestZone({ ...SMALL, name: "asia", alsoList: [eu.shardsUrl] });

  await eventually(async () => expect(await namesAt(eu.shardsUrl)).toEqual(["eu", "us"]));
  await eventually(async () => expect(await namesAt(asia.shardsUrl)).toEqual(["asia", "eu"]));
  expect(await listAt(`${eu.shardsUrl}?name=us`)).toMatchObject([
    { address: "us.localhost", port: 443, websocket: "/us/zone", clients: 0, max_clients: 9 },
  ]);
  await us.close();
  await eventually(async () => expect(await namesAt(eu.shardsUrl)).toEqual(["eu"]));
  expect(warnings.map(({ message }) => message).sort()).toEqual(
    [`${twin.shardsUrl} is left out of this server's list: the name "eu" is taken`, us.shardsUrl]
      .sort()
      .map((part) => expect.stringContaining(part)),
  );
});

test("the commands take a token from a file or the environment, and keep metrics from a proxy", async () => {
  const cwd = temporaryFolder({ ...(await issueChain("cli")), token: "sesame\n", empty: "" });
  const options = { cwd, env: { SKEIN_TOKEN: "barley" } };
  const start = (line) => startSkein(`${line} --port 0 --no-webtransport --json`.split(" "), options).ready();
  const [secure, plain, empty] = await Promise.all([
    start("zone --entities 5 --token-file token --cert chain.pem --key key.pem"),
    start("zone --entities 5 --private-metrics"),
    runSkein(["relay", "--token-file", "empty"], { cwd }),
  ]);
  const knocks = [secure, plain].flatMap(({ websocket }) => [
    knock(websocket, "sesame"),
    knock(websocket, "barley"),
  ]);
  expect(await Promise.all(knocks)).toEqual(["in", "bad-token", "bad-token", "in"]);
  expect(empty).toMatchObject({ code: 2, stderr: expect.stringContaining("one line") });

  const statusWith = async (headers) =>
    (await fetch(new URL("/metrics", plain.shardsUrl), { headers })).status;
  expect([await statusWith({}), await statusWith({ "X-Forwarded-For": "127.0.0.9" })]).toEqual([200, 403]);
});
