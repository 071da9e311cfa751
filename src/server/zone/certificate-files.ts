import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import type { KeyPair } from "../gateway/protocol.ts";
import { repeat } from "./ticker.ts";

/** Paths of PEM files, which may be the same one. */
export interface CertificatePaths {
  /** The certificate, and after it the rest of its chain. */
  certFile: string;
  /** Its private key, with no passphrase: RSA of 2,048 bits or more, or ECDSA on P-256 or P-384. */
  keyFile: string;
}

/** Polled, because renewals swap links and whole folders, which a watch on the files would miss. */
const CHECK_EVERY_MS = 1000;
const BROWSERS_CURVES = ["prime256v1", "secp384r1"];

/** A certificate from an authority, which another program renews in place. */
export class CertificateFiles {
  /** Rejects with `bad-file`. The certificate must be for `hostname`, if that is given. */
  static async open(paths: CertificatePaths, hostname: string | undefined): Promise<CertificateFiles> {
    const texts = await readBoth(paths);
    return new CertificateFiles(paths, hostname, texts, parse(texts, paths, hostname));
  }

  private constructor(
    private readonly paths: CertificatePaths,
    private readonly hostname: string | undefined,
    private texts: KeyPair,
    private current: ReturnType<typeof parse>,
  ) {}

  get keys(): KeyPair {
    return this.current.keys;
  }

  /** In milliseconds since 1970. */
  get expiresAt(): number {
    return Date.parse(this.current.leaf.validTo);
  }

  /** The first of `wanted` that the certificate is for, or else its own first name. */
  nameAmong(...wanted: (string | undefined)[]): string | undefined {
    const { leaf } = this.current;
    return (
      wanted.find((name) => name !== undefined && isFor(leaf, name)) ??
      /(?:^|, )DNS:([\w.-]+)/.exec(leaf.subjectAltName ?? "")?.[1]
    );
  }

  /** Follows the files until the function that it returns is called. Bad ones never replace good ones. */
  follow(onRenewal: (keys: KeyPair) => void, onWarning: (warning: SkeinError) => void): () => void {
    let lastProblem = "";
    let timesSeen = 0;
    return repeat(CHECK_EVERY_MS, async () => {
      try {
        if (await this.reread()) onRenewal(this.keys);
        checkNotExpired(this.current.leaf, this.paths.certFile);
        lastProblem = "";
      } catch (cause) {
        const problem = cause instanceof SkeinError ? cause.problem : messageOf(cause);
        timesSeen = problem === lastProblem ? timesSeen + 1 : 1;
        lastProblem = problem;
        // The first look may fall between the writing of one file and the other.
        if (timesSeen !== 2) return;
        const fix = "Until the files are mended, the last certificate that could be used is served.";
        onWarning(new SkeinError("bad-file", problem, fix, { cause }));
      }
    });
  }

  private async reread(): Promise<boolean> {
    const texts = await readBoth(this.paths);
    if (texts.cert === this.texts.cert && texts.key === this.texts.key) return false;
    this.current = parse(texts, this.paths, this.hostname);
    this.texts = texts;
    return true;
  }
}

async function readBoth({ certFile, keyFile }: CertificatePaths): Promise<KeyPair> {
  const read = (path: string) =>
    readFile(path, "utf8").catch((cause: unknown) => {
      const problem = `${path} cannot be read (${messageOf(cause).split(",")[0]}).`;
      throw new SkeinError("bad-file", problem, "Check the path, and that this user may read it.", { cause });
    });
  return { cert: await read(certFile), key: await read(keyFile) };
}

/** A browser says only that its handshake failed, so all that can be found out is found out here. */
function parse({ cert, key }: KeyPair, { certFile, keyFile }: CertificatePaths, hostname?: string) {
  const chain = cert.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const leaf = attempt(`${certFile} holds no certificate in PEM, or one that is cut short.`, () => {
    createSecureContext({ cert });
    return new X509Certificate(chain[0]!);
  });
  const privateKey = attempt(`${keyFile} holds no private key in PEM, or one that needs a passphrase.`, () =>
    createPrivateKey({ key, passphrase: "" }),
  );
  if (!leaf.checkPrivateKey(privateKey))
    throw unusable(`${keyFile} is not the key of the first certificate in ${certFile}.`);
  if (!suitsBrowsers(privateKey))
    throw unusable(`${keyFile} is neither RSA of 2,048 bits or more, nor ECDSA on P-256 or P-384.`);
  if (hostname !== undefined && !isFor(leaf, hostname))
    throw unusable(`${certFile} is not for ${hostname}, but for ${leaf.subjectAltName ?? "no host"}.`);
  checkNotExpired(leaf, certFile);
  const pkcs8 = privateKey.export({ type: "pkcs8", format: "pem" }).toString();
  return { leaf, keys: { cert: `${chain.join("\n")}\n`, key: pkcs8 } };
}

function checkNotExpired({ validTo }: X509Certificate, certFile: string): void {
  if (Date.parse(validTo) < Date.now())
    throw new SkeinError("bad-file", `${certFile} expired on ${validTo}.`, "Renew it.");
}

function suitsBrowsers({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject): boolean {
  return type === "rsa"
    ? details!.modulusLength! >= 2048
    : BROWSERS_CURVES.includes(`${details?.namedCurve}`);
}

function isFor(leaf: X509Certificate, hostname: string): boolean {
  const bare = hostname.replace(/^\[|\]$/g, "");
  return (isIP(bare) ? leaf.checkIP(bare) : leaf.checkHost(bare, { subject: "never" })) !== undefined;
}

function attempt<Value>(problem: string, action: () => Value): Value {
  try {
    return action();
  } catch (cause) {
    throw unusable(problem, cause);
  }
}

function unusable(problem: string, cause?: unknown): SkeinError {
  const fix = "Give the full chain, with the server's own certificate first, and that certificate's key.";
  return new SkeinError("bad-file", problem, fix, { cause });
}
