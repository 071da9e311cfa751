import { join } from "node:path";
import { expect, test } from "vitest";
import { bakeYard } from "../support/yard.js";
import { NavRig } from "./support/nav-rig.js";
import { runSkein, temporaryFolder } from "./support/processes.ts";

const yard = await bakeYard();
const ACROSS = ["--from=-6,0,0", "--to=28,1,0"];

function skeinPath(flags, bytes = yard) {
  return runSkein(["path", join(temporaryFolder({ "yard.nav": bytes }), "yard.nav"), ...flags]);
}

async function report(...flags) {
  const { code, stdout } = await skeinPath([...flags, "--json"]);
  return { code, ...JSON.parse(stdout) };
}

test("it gives the worker's own answers, and exits with 0 only for a complete path", async () => {
  const rig = new NavRig(yard);
  const inWorker = () => {
    const { revision, ...path } = rig.path([-6, 0, 0], [28, 1, 0]);
    return path;
  };
  expect(await report(...ACROSS)).toMatchObject({ ...inWorker(), code: 0, status: "complete" });
  rig.setRoute("front", false);
  expect(await report(...ACROSS, "--disable", "front")).toMatchObject({
    ...inWorker(),
    code: 1,
    status: "partial",
  });
  rig.setRoute("back", true);
  expect(await report(...ACROSS, "--disable", "front", "--enable", "back")).toMatchObject({
    ...inWorker(),
    code: 0,
  });
  expect((await skeinPath(ACROSS)).stdout).toMatch(
    /complete path of 34\.\d\d m[\s\S]* 19\.00 .* takes link 7/,
  );
});

test("it says why a path falls short", async () => {
  expect(await report("--from=-6,30,0", "--to=6,0,0")).toMatchObject({
    code: 1,
    status: "none",
    detail: "start-off-mesh",
    points: [],
    explanation: expect.stringMatching(/start is more than 2 m from the mesh.*nearest point/),
  });
  expect(await report(...ACROSS, "--max-nodes", "3")).toMatchObject({
    status: "partial",
    detail: "cut-short",
  });
  expect(await report("--from=-6,0,0", "--to=-12,0,0", "--cost", "mud=Infinity")).toMatchObject({
    detail: "partial",
  });
});

test.each([
  [[...ACROSS, "--enable", "frnt"], yard, /no route group "frnt".*front, back, jump/],
  [[...ACROSS, "--cost", "lava=2"], yard, /no area "lava"/],
  [["--from=1,2", "--to=0,0,0"], yard, /three numbers/],
  [ACROSS, yard.subarray(0, 300), /yard\.nav is cut short/],
  [ACROSS, yard.with(4, 2), /yard\.nav is newer/],
])("bad input exits with 2 and one message: %j", async (flags, bytes, message) => {
  const { code, stdout, stderr } = await skeinPath(flags, bytes);
  expect([code, stdout, stderr.trim().split("\n")]).toEqual([2, "", [expect.stringMatching(message)]]);
});
