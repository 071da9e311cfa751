import { expect, test } from "vitest";
import { eventually, isRunning, runSkein, startSkein, traceableDeno } from "./support/processes.ts";
import { connectWebSocket, connectWebTransport, startTestZone } from "./support/zone-clients.ts";

test.each(["dev", "zone", "decode"])("%s --help has an example", async (command) => {
  expect(await runSkein([command, "--help"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(new RegExp(`Examples?:\n  skein ${command}`)),
  });
});

test.each([
  ["zoen", "Did you mean zone?"],
  ["zone --entities many", "from 0 to 1000000"],
  ["zone --entities 1000001", "from 0 to 1000000"],
  ["zone --port=", "from 0 to 65535"],
  ["zone --dialect auto", "adr, fabric, xr-grid"],
  ["zone --avatars 1025", "--avatars"],
  ["decode", "missing required argument"],
  ["dev nowhere", "nowhere: there is no such file"],
  ["dev LICENSE", "neither a page nor a script"],
])("skein %s exits with 2 and one message", async (line, words) => {
  const result = await runSkein(line.split(" "));
  expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test("zone serves what its flags say on both transports, and Ctrl-C leaves no child", async () => {
  const deno = traceableDeno();
  const args = ["zone", "--port", "0", "--entities", "1,200", "--dialect", "fabric", "--json"];
  const skein = startSkein(args, { env: { SKEIN_DENO: deno.path } });
  const zone = await skein.ready();
  expect(zone.url).toMatch(/^https:\/\/127\.0\.0\.1:\d+\/zone$/);
  expect(zone.websocket).toBe(zone.url.replace("https", "ws"));

  const [datagrams, messages] = [connectWebTransport(zone), await connectWebSocket(zone.websocket)];
  await eventually(() => expect([datagrams.seen().ids, messages.entities.size]).toEqual([1200, 1200]));
  expect(datagrams.seen().sizes).toContain(1203);

  skein.child.kill("SIGINT");
  expect(await skein.exited).toBe(0);
  expect(skein.output).toEqual({ lines: [expect.any(String)], stderr: "" });
  expect(deno.pids().filter(isRunning)).toEqual([]);
});

test("the gateway ends even when the zone is killed", async () => {
  const deno = traceableDeno();
  const skein = startSkein(["zone", "--port", "0", "--json"], { env: { SKEIN_DENO: deno.path } });
  await skein.ready();
  expect(deno.pids().filter(isRunning)).toHaveLength(1);
  skein.child.kill("SIGKILL");
  await eventually(() => expect(deno.pids().filter(isRunning)).toEqual([]));
});

test("zone without Deno says so on standard error", async () => {
  const skein = startSkein(["zone", "--port", "0", "--json"], { env: { SKEIN_DENO: "no-such-deno" } });
  expect(await skein.ready()).toMatchObject({ url: expect.stringMatching(/^ws:/), certHash: null });
  await eventually(() => expect(skein.output.stderr).toMatch(/needs Deno.*WebSocket only/));
});

test.each([["zone"], ["dev", "public/default-page.html", "--no-open"]])(
  "%s ends if its port is in use",
  async (...args) => {
    const { zone } = await startTestZone({ entities: 0, webtransport: false });
    expect(await runSkein([...args, "--port", `${zone.port}`])).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(`port ${zone.port} of 127.0.0.1 is in use`),
    });
  },
);
