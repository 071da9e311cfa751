// A private certificate authority with one intermediate, standing in for a public one.

import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

const DAY_MS = 86_400_000;
const ECDSA = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
export const RSA = {
  name: "RSASSA-PKCS1-v1_5",
  modulusLength: 2048,
  publicExponent: Uint8Array.of(1, 0, 1),
  hash: "SHA-256",
};

async function issue(subject, issuer, extension, { algorithm = ECDSA, days = 90 } = {}) {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    notBefore: new Date(Date.now() - 30 * DAY_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm: ECDSA,
    extensions: [extension],
  });
  return { subject, keys, pem: `${certificate.toString("pem")}\n` };
}

const mayIssue = new x509.BasicConstraintsExtension(true, undefined, true);
const root = await issue("CN=Root", undefined, mayIssue);
const intermediate = await issue("CN=Intermediate", root, mayIssue);

export const ROOT_PEM = root.pem;

/** A chain and its key for 127.0.0.1 and eu.localhost. The key is in the older form that openssl's tools often write. */
export async function issueChain(name, options = {}) {
  const names = new x509.SubjectAlternativeNameExtension([
    { type: "dns", value: "eu.localhost" },
    { type: "ip", value: "127.0.0.1" },
  ]);
  const { keys, pem } = await issue(`CN=${name}`, intermediate, names, options);
  const key = KeyObject.from(keys.privateKey);
  const type = key.asymmetricKeyType === "rsa" ? "pkcs1" : "sec1";
  return { "chain.pem": pem + intermediate.pem, "key.pem": key.export({ type, format: "pem" }) };
}
