import { messageOf, SkeinError } from "../../shared/errors.ts";
import type { Admit, TransportLimits } from "../zone/peer.ts";
import { type Certificate, makeCertificate } from "./certificate.ts";
import { findDeno } from "./find-deno.ts";
import { GatewayProcess } from "./gateway-process.ts";
import type { KeyPair } from "./protocol.ts";

export interface GatewayOptions extends TransportLimits {
  host: string;
  port: number;
  admit: Admit;
  /** From an authority. Without them it certifies itself, for `certificateMs` at a time. */
  keys: KeyPair | undefined;
  certificateMs: number;
  onWarning: (warning: SkeinError) => void;
}

const FIRST_RESTART_DELAY_MS = 100;
const LONGEST_RESTART_DELAY_MS = 30_000;
/** Renewal follows the wall clock, because a long timer stands still while the machine sleeps. */
const RENEWAL_CHECK_MS = 250;

/** WebTransport, which Node lacks, through a Deno child process that is kept running and certified. */
export class Gateway {
  private process: GatewayProcess;
  private restartDelayMs = FIRST_RESTART_DELAY_MS;
  private restartTimer?: NodeJS.Timeout;
  private renewalTimer?: NodeJS.Timeout;
  private closed = false;

  /** Rejects with `no-deno`, `port-in-use` or `gateway-failed`. */
  static async start(options: GatewayOptions): Promise<Gateway> {
    const deno = findDeno();
    const gateway = new Gateway(
      options,
      deno,
      options.keys ?? (await makeCertificate(options.certificateMs)),
    );
    await gateway.process.listening;
    gateway.restartWhenEnded();
    if (!options.keys) gateway.renewWhenDue();
    return gateway;
  }

  private constructor(
    private readonly options: GatewayOptions,
    private readonly deno: string,
    private certificate: KeyPair & Partial<Certificate>,
  ) {
    this.process = this.spawn();
  }

  /** Only a self-signed certificate has one. */
  get certHash(): Buffer | undefined {
    return this.certificate.hash;
  }

  /** Connected clients are not disturbed. */
  useCertificate(certificate: KeyPair): void {
    this.certificate = certificate;
    this.process.useCertificate(certificate);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.restartTimer);
    clearTimeout(this.renewalTimer);
    await this.process.stop();
  }

  private spawn(): GatewayProcess {
    const { host, port, path, maxConnections, evictAfterMs, packetsPerSecond, admit, bytesPerSecond } =
      this.options;
    const settings = { host, port, path, maxConnections, evictAfterMs, packetsPerSecond };
    return new GatewayProcess(this.deno, settings, this.certificate, admit, bytesPerSecond);
  }

  private async restartWhenEnded(): Promise<void> {
    const startedAt = performance.now();
    const reason = await this.process.ended;
    if (this.closed) return;

    if (performance.now() - startedAt > LONGEST_RESTART_DELAY_MS)
      this.restartDelayMs = FIRST_RESTART_DELAY_MS;
    this.restartTimer = setTimeout(() => {
      this.process = this.spawn();
      // A failed start ends the process, which leads back here.
      this.process.listening.catch(() => {});
      this.restartWhenEnded();
    }, this.restartDelayMs);
    this.restartDelayMs = Math.min(2 * this.restartDelayMs, LONGEST_RESTART_DELAY_MS);
    this.warn(reason.problem, "It is being restarted, and WebSocket clients are not affected.", reason);
  }

  private renewWhenDue(): void {
    this.renewalTimer = setTimeout(async () => {
      if (Date.now() >= this.certificate.renewAt!) await this.renew();
      if (!this.closed) this.renewWhenDue();
    }, RENEWAL_CHECK_MS);
  }

  /** New clients need the new hash. */
  private async renew(): Promise<void> {
    try {
      this.useCertificate(await makeCertificate(this.options.certificateMs));
    } catch (cause) {
      this.certificate.renewAt = Date.now() + LONGEST_RESTART_DELAY_MS;
      this.warn(`The certificate was not renewed (${messageOf(cause)}).`, "It will be tried again.", cause);
    }
  }

  private warn(problem: string, fix: string, cause: unknown): void {
    this.options.onWarning(new SkeinError("gateway-failed", problem, fix, { cause }));
  }
}
