import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { makeCertificate } from "../../src/server/gateway/certificate.ts";
import { settleOptions } from "../../src/server/zone/options.ts";

const DAY_MS = 24 * 3600_000;

test("a zone's certificate is one that browsers accept by its hash", async () => {
  const made = await makeCertificate(settleOptions({}).certificateSeconds * 1000);
  const certificate = new X509Certificate(made.cert);
  const [from, to] = [Date.parse(certificate.validFrom), Date.parse(certificate.validTo)];

  expect(certificate.publicKey.asymmetricKeyDetails).toEqual({ namedCurve: "prime256v1" });
  expect(certificate.checkPrivateKey(createPrivateKey(made.key))).toBe(true);
  expect(made.hash.toString("hex")).toBe(certificate.fingerprint256.replaceAll(":", "").toLowerCase());
  expect(from).toBeLessThan(Date.now());
  expect((to - from) / DAY_MS).toBeGreaterThan(13);
  expect((to - from) / DAY_MS).toBeLessThan(14);
  expect(to - made.renewAt).toBeGreaterThan(3 * DAY_MS);
});
