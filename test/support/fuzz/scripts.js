// Planning domains, and guests' programs and snapshots.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { crc32 } from "../../../src/shared/crc32.ts";
import { concat, splitParts } from "../../../src/shared/parts.ts";
import { readProgram } from "../../../src/workers/script/guests-local/index.ts";
import { compileDomain } from "../../../src/workers/script/local/index.ts";
import { domainOf, get, is, method, op, set, variable, way } from "../domains.js";
import { SMALL } from "../guests/eels.js";
import { damageEnvelope, jsonMutator, mutateBytes, partsMutator, pick } from "./mutate.js";

const OPERATORS =
  `add sub mul div rem neg abs floor clamp mix select switch and not xor pow sqrt asr lsl clz random NaN Inf
floatToInt intToBool combine2 combine3 combine2x2 extract2 extract3 length dot cross normalize slerp rotate2D rotate3D
transform quatMul quatSlerp transpose determinant inverse matMul matCompose`.split(/\s+/);

/** Each is small, since the time to read one goes by its length. Together they have every part of the format. */
const DOMAINS = [
  domainOf({
    variables: [variable("at", "ref", { me: "a" })],
    actions: { go: { params: ["to"], duration: "P1DT1.5S", body: [set("/at/me", "{to}")] } },
    methods: { at: method(["who", "to"], way("walk", [is("/at/{who}", "a")], ["go", "{to}"])) },
    todo_list: [{ goal: [{ pointer: "/at/me", eq: "b" }] }, { multigoal: { at: { me: "b" } } }],
  }),
  domainOf({
    variables: [variable("v", "float3", { a: [1, 2.5, 3] })],
    actions: {
      sum: {
        bind: [{ name: "x", pointer: "/v/a" }],
        body: [
          set("/v/b", op("mul", op("length", "{x}"), op("add", 7, 2))),
          set("/v/a", op("cross", get("/v/a"), "{x}")),
        ],
      },
    },
    todo_list: [["sum"]],
  }),
  domainOf({
    variables: [variable("on", "bool", { a: true })],
    capabilities: {
      entities: { a: ["key"] },
      graph: { edges: [{ subject: "a", rel: "OWNS", object: "b" }] },
    },
    actions: {
      off: {
        params: ["k"],
        body: [
          { eval: { type: "rebac/check", rel: { type: "base", rel: "OWNS" }, subject: "a", object: "b" } },
          set("/on/{k}", false),
        ],
      },
    },
    methods: {
      all: {
        scan: {
          over: "on",
          recurse: "all",
          branches: [way("one", [is("/on/{_key}", true)], ["off", "{_key}"])],
        },
      },
    },
    todo_list: [["all"]],
  }),
  {
    "@type": "TwDomain",
    species: "jelly",
    state: { fed: false },
    tasks: { behave: [{ method: "feed", precond: { fed: false }, subtasks: ["eat"] }] },
    actions: { eat: { duration: "PT2S", effects: { fed: true } } },
  },
];

export function domain() {
  const words = [
    ...OPERATORS.map((name) => `math/${name}`),
    "c",
    "d",
    "union",
    "done",
    "requires_capability",
  ];
  const mutators = DOMAINS.map((each) => jsonMutator(each, words));
  let closed = 0;
  const bout = {
    make: (random) => pick(mutators, random)(random),
    take: (text) => compileDomain(text),
    use(compiled) {
      const { plan } = compiled.plan({ maxWork: 300, details: true });
      if (plan?.length > 0) compiled.replan(plan, 0, { maxWork: 300 });
    },
    close: () => assert.equal(compileDomain(DOMAINS[closed++ % DOMAINS.length]).plan().plan.length, 1),
  };
  return { codes: ["bad-domain", "bad-file"], open: () => bout };
}

const GUEST_CODES = ["bad-file", "unknown-version", "guest-faulted", "bad-argument"];
const GUEST_OPTIONS = { ...SMALL, seed: 1, maxInstructions: 20_000 };

export function elf() {
  const good = readFileSync("test/fixtures/guest-v1.elf");
  const sectionsAt = good.readUInt32LE(40);
  const tables = Array.from({ length: good.readUInt16LE(60) }, (_, index) => sectionsAt + 64 * index)
    .map((at) => [good.readUInt32LE(at + 24), good.readUInt32LE(at + 24) + good.readUInt32LE(at + 32)])
    .filter(([start, end]) => start < end && end <= good.length);
  const headers = [0, 64 + 56 * good.readUInt16LE(56)];
  const places = [...tables, ...tables.map((_, index) => (index % 2 ? headers : [sectionsAt, good.length]))];
  function run(program) {
    const guest = program.spawn(GUEST_OPTIONS);
    try {
      const half = guest.call("halve", 3);
      guest.restore(guest.snapshot());
      return half;
    } finally {
      guest.dispose();
    }
  }
  const bout = {
    make: (random) => mutateBytes(good, random, places),
    take: (bytes) => readProgram(bytes),
    use: run,
    close: () => assert.equal(run(readProgram(good)), 1.5),
  };
  return { codes: GUEST_CODES, useEvery: 16, open: () => bout };
}

export function guestSnapshot() {
  const good = readFileSync("test/fixtures/guest-v1.snapshot");
  const guest = readProgram(readFileSync("test/fixtures/guest-v1.elf")).spawn({
    ...GUEST_OPTIONS,
    maxInstructions: 1e6,
  });
  const HEADER_BYTES = 16;
  const [json, machine] = splitParts(good.subarray(HEADER_BYTES), 2);
  const mutateMachine = partsMutator(splitParts(machine, 100));
  const mutateBody = partsMutator([json, machine], (random) => [mutateMachine(random)]);
  function recall() {
    if (!guest.run(3000)) return undefined;
    guest.begin("recall");
    guest.run(3000);
    guest.snapshot();
  }
  const bout = {
    make(random) {
      const body = mutateBody(random);
      const bytes = concat([good.subarray(0, HEADER_BYTES), body]);
      new DataView(bytes.buffer).setInt32(12, crc32(body), true);
      return damageEnvelope(bytes, random);
    },
    take: (bytes) => guest.restore(bytes),
    use: recall,
    close() {
      guest.restore(good);
      assert.equal(guest.call("halve", 3), 1.5);
    },
  };
  return { codes: GUEST_CODES, useEvery: 4, open: () => bout };
}
