// The X.509 library needs this polyfill, loaded first.
import "reflect-metadata";
import { createHash, KeyObject, webcrypto } from "node:crypto";
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from "@peculiar/x509";
import type { KeyPair } from "./protocol.ts";

export interface Certificate extends KeyPair {
  /** The SHA-256 that `serverCertificateHashes` takes. */
  hash: Buffer;
  /** When a quarter of its life is left, in milliseconds since 1970. */
  renewAt: number;
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
/** A client whose clock is behind would otherwise find the certificate not yet valid. */
const BACKDATE_MS = 3600_000;

/** A self-signed certificate of the kind that browsers accept by its hash. */
export async function makeCertificate(lifetimeMs: number): Promise<Certificate> {
  const now = Date.now();
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=Skein zone",
    notBefore: new Date(now - BACKDATE_MS),
    notAfter: new Date(now + lifetimeMs),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [new SubjectAlternativeNameExtension([{ type: "dns", value: "localhost" }])],
  });
  return {
    cert: certificate.toString("pem"),
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
    hash: createHash("sha256").update(new Uint8Array(certificate.rawData)).digest(),
    renewAt: now + 0.75 * lifetimeMs,
  };
}
