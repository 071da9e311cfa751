import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCertHash } from "../../src/shared/cert-hash.ts";

test("a hash reads the same from hex, base64 and base64url", () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 32, maxLength: 32 }), (bytes) => {
      const spell = (encoding) => Buffer.from(bytes).toString(encoding);
      const fingerprint = spell("hex").toUpperCase().match(/../g).join(":");
      for (const text of [spell("hex"), fingerprint, spell("base64"), ` ${spell("base64url")}\n`]) {
        expect(parseCertHash(text)).toEqual(bytes);
      }
    }),
    { seed: 1 },
  );
});

test.each(["", "abc", "g".repeat(64), "a".repeat(63)])("%j is refused", (text) => {
  expect(() => parseCertHash(text)).toThrow("is not a SHA-256");
});
