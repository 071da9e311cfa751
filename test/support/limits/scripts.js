import assert from "node:assert/strict";
import { readProgram } from "../../../src/workers/script/guests-local/local-program.ts";
import { compileDomain } from "../../../src/workers/script/local/local-domain.ts";
import { domainOf, ENDLESS, is, set, variable } from "../domains.js";
import { addi, buildElf, SPIN, syscall } from "../guests/elf.js";
import { MIB, nested, times } from "./inputs.js";

const compiles = (textOf) => (size) => {
  const text = textOf(size);
  return () => compileDomain(text);
};
const runs = (bytesOf, options) => (size, atEnd) => {
  const bytes = bytesOf(size);
  return () => {
    const guest = readProgram(bytes).spawn(options);
    atEnd(() => guest.dispose());
    guest.run();
  };
};
const spinning = (parts) => Buffer.from(buildElf({ code: [SPIN], ...parts }));

export const refusals = {
  "a domain's size": {
    sizes: [16 * MIB + 1, 400 * MIB],
    outcome: /^bad-file: .*larger than the limit/,
    prepare: compiles((size) => " ".repeat(size)),
  },
  "a domain's depth": {
    sizes: [201, 8 * MIB],
    outcome: /^bad-file: .*nests over 200 deep/,
    prepare: compiles(nested),
  },
  "a domain's value": {
    sizes: [4098, 1e6],
    outcome: /^bad-domain: .*over 4096 items/,
    prepare: compiles((count) =>
      JSON.stringify(domainOf({ actions: { a: { body: [set("/v/a", Array(count).fill(1))] } } })),
    ),
  },
  "a search with no end": {
    isHeavy: true,
    sizes: [Infinity],
    outcome: /^limit$/,
    prepare: () => () => compileDomain(ENDLESS).plan().status,
  },
  "an ELF's size": {
    sizes: [64 * MIB + 1, 400 * MIB],
    outcome: /^bad-file: .*(over|larger)/,
    prepare: runs((size) => new Uint8Array(size)),
  },
  "an ELF's segments": {
    sizes: [65, 65_535],
    outcome: /^bad-file: .*program headers/,
    prepare: runs((count) => {
      const bytes = spinning();
      bytes.writeUInt16LE(count, 56);
      return bytes;
    }),
  },
  "an ELF's symbols": {
    sizes: [1_000_001, 2 ** 40],
    outcome: /^bad-file: .*over 1000000 symbols/,
    prepare: runs((count) => {
      const bytes = spinning();
      const sizeOfTableAt = bytes.length - 2 * 64 + 32;
      bytes.writeBigUInt64LE(BigInt(24 * count), sizeOfTableAt);
      return bytes;
    }),
  },
  "a guest's memory": {
    sizes: [20 * MIB, 2 ** 31],
    outcome: /^guest-faulted: .*may use/,
    prepare: runs((zeroed) => spinning({ zeroed })),
  },
  "a guest's instructions": {
    isHeavy: true,
    sizes: [Infinity],
    outcome: /^guest-faulted: .*instructions/,
    prepare: runs(() => spinning()),
  },
};

export const jobs = {
  "domain, actions compiled and planned": {
    usual: 1000,
    prepare(count) {
      const step = (at) => [`a${at}`, { body: [is("/at/me", at), set("/at/me", at + 1)] }];
      const text = JSON.stringify(
        domainOf({
          variables: [variable("at", "int", { me: 0 })],
          actions: Object.fromEntries(times(count, step)),
          todo_list: times(count, (at) => [`a${at}`]),
        }),
      );
      return () => assert.equal(compileDomain(text).plan().plan.length, count);
    },
  },
  "ELF, instructions and symbols": {
    usual: 40_000,
    prepare: runs((count) =>
      buildElf({
        code: [...Array(count).fill(addi(5, 5, 1)), ...syscall(93)],
        functions: Object.fromEntries(times(count / 2, (index) => [`f${index}`, 0])),
      }),
    ),
  },
};
