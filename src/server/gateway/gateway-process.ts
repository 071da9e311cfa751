import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { SkeinError } from "../../shared/errors.ts";
import { awaitEnd, keepStderr } from "../children.ts";
import { portInUse } from "../http/listen.ts";
import { packageFile } from "../package-files.ts";
import type { Admit } from "../zone/peer.ts";
import { DENO_ENV, DENO_RUN } from "./find-deno.ts";
import { GatewayPeers } from "./peers.ts";
import {
  CERTIFICATE_ORDER,
  type GatewayReport,
  type GatewaySettings,
  type KeyPair,
  orderHeader,
} from "./protocol.ts";

const SCRIPT = import.meta.url.endsWith(".ts") ? "src/server/gateway/deno/main.ts" : "dist/gateway.js";
const START_TIMEOUT_MS = 20_000;
const MAX_BACKLOG_BYTES = 16 * 2 ** 20;
/** Orders go together, since a write for each of many clients costs more than its datagram. A large one goes at once. */
const BATCH_BYTES = 16_384;
const KEPT_STDERR_CHARACTERS = 500;

/** One run of the Deno child. It ends by itself when its standard input closes, so it never outlives us. */
export class GatewayProcess {
  /** Rejects if the process ends first. */
  readonly listening: Promise<void>;
  /** Resolves with the reason once the process has ended. */
  readonly ended: Promise<SkeinError>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly peers: GatewayPeers;
  private failure: SkeinError | null = null;
  private unsent: Uint8Array[] = [];
  private unsentBytes = 0;

  constructor(
    deno: string,
    private readonly settings: GatewaySettings,
    keys: KeyPair,
    admit: Admit,
    bytesPerSecond: number,
  ) {
    this.peers = new GatewayPeers(this, admit, bytesPerSecond);
    this.child = spawn(deno, [...DENO_RUN, packageFile(SCRIPT), JSON.stringify(settings)], {
      env: { ...process.env, ...DENO_ENV },
      // In a process group of its own, Ctrl-C reaches only the zone, and is not mistaken for a crash.
      detached: true,
      windowsHide: true,
    });
    // A broken pipe means that the process has ended, which `ended` reports.
    this.child.stdin.on("error", () => {});
    const stderr = keepStderr(this.child, KEPT_STDERR_CHARACTERS);
    this.ended = new Promise((resolve) => {
      this.child.on("error", (error) => resolve(gatewayFailed(error.message)));
      this.child.on("close", (code, signal) => {
        this.peers.endAll();
        resolve(this.failure ?? gatewayFailed(stderr() || (signal ?? `exit code ${code}`)));
      });
    });
    this.listening = this.followReports();
    this.useCertificate(keys);
  }

  /** True while the process is far behind with its orders. */
  get isBusy(): boolean {
    return this.child.stdin.writableLength > MAX_BACKLOG_BYTES;
  }

  useCertificate({ cert, key }: KeyPair): void {
    this.order(CERTIFICATE_ORDER, 0, Buffer.from(JSON.stringify({ cert, key })));
  }

  order(kind: number, client: number, body: Uint8Array = new Uint8Array(0)): void {
    if (this.unsent.length === 0) queueMicrotask(() => this.flush());
    this.unsent.push(orderHeader(kind, client, body.length), body);
    this.unsentBytes += body.length;
    if (this.unsentBytes > BATCH_BYTES) this.flush();
  }

  /** Lets it say goodbye to its clients, and kills it if that takes more than a second. */
  async stop(): Promise<void> {
    this.flush();
    this.child.stdin.end();
    await awaitEnd(this.child, this.ended, 1000);
  }

  private flush(): void {
    const { stdin } = this.child;
    if (stdin.writable && this.unsent.length > 0) stdin.write(Buffer.concat(this.unsent));
    this.unsent = [];
    this.unsentBytes = 0;
  }

  private followReports(): Promise<void> {
    const deadline = setTimeout(() => {
      this.fail(gatewayFailed(`no answer within ${START_TIMEOUT_MS / 1000} s`));
    }, START_TIMEOUT_MS);

    return new Promise<void>((resolve, reject) => {
      this.ended.then(reject);
      createInterface({ input: this.child.stdout }).on("line", (line) => {
        const report = parseReport(line);
        if (report.type === "listening") resolve();
        else if (report.type !== "failed") this.peers.hear(report);
        else if (report.portInUse) this.fail(portInUse("UDP", this.settings.port, this.settings.host));
        else this.fail(gatewayFailed(report.message));
      });
    }).finally(() => clearTimeout(deadline));
  }

  private fail(error: SkeinError): void {
    this.failure ??= error;
    this.child.kill("SIGKILL");
  }
}

function parseReport(line: string): GatewayReport {
  try {
    const report = JSON.parse(line);
    if (typeof report.type === "string") return report;
  } catch {}
  return { type: "failed", portInUse: false, message: `it printed "${line.slice(0, 80)}"` };
}

function gatewayFailed(reason: string): SkeinError {
  return new SkeinError(
    "gateway-failed",
    `The WebTransport gateway stopped (${reason}).`,
    "Check that Deno 2.9 runs on this machine; SKEIN_DENO names another binary.",
  );
}
