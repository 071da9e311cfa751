import { PoseWriter } from "../../../shared/channel/writer.ts";
import type { NetNotice, NetSettings, PackedChanges } from "../../../shared/net-contract.ts";
import { packError } from "../../../shared/worker-contract.ts";
import type { DialectName } from "../../../shared/zone-terms.ts";
import { ChangeLog } from "./change-log.ts";
import { Connection } from "./connection.ts";
import type { NetHost } from "./host.ts";
import { Ingest } from "./ingest.ts";

const CHORES_MS = 50;
const CHORES_PER_SWEEP = 5;
/** A gap this long between chores means that this thread stood still, not the zone. */
const STALL_MS = 1000;

/** One zone, from socket to pose channel. */
export class ZoneClient {
  readonly ingest: Ingest;
  private readonly connection: Connection;
  private reportedDialect: DialectName | null = null;
  private areChangesOffered = false;
  private lastChores: number;
  private choresUntilSweep = CHORES_PER_SWEEP;
  private cancelChores: () => void;

  constructor(
    private readonly host: NetHost,
    private readonly settings: NetSettings,
    private readonly notify: (notice: NetNotice) => void,
  ) {
    const writer = new PoseWriter({
      maxEntities: settings.maxEntities,
      announce: (buffer) => notify({ type: "buffer", buffer }),
    });
    this.ingest = new Ingest(writer, (error) => notify({ type: "warning", error: packError(error) }));
    this.connection = new Connection(host, settings, {
      // The automatic choice cannot detect `xr-grid`, but a shard list can name it.
      onLink: ({ dialect }) =>
        this.ingest.startLink(settings.dialect === "auto" ? (dialect ?? "auto") : settings.dialect),
      onDatagram: (bytes) => this.ingest.receive(bytes, host.now()),
      onStatus: (status, error) => notify({ type: "status", status, error: error && packError(error) }),
    });
    this.lastChores = host.now();
    this.cancelChores = host.after(CHORES_MS, this.doChores);
    void this.connection.run();
  }

  takeChanges(): PackedChanges {
    this.areChangesOffered = false;
    return (this.ingest.changes ?? new ChangeLog()).take();
  }

  close(): void {
    this.cancelChores();
    this.connection.close();
  }

  private readonly doChores = (): void => {
    const { ingest, host } = this;
    const now = host.now();
    // After a stall, live entities get the time to be heard again before the silent ones go.
    if (now - this.lastChores > STALL_MS) this.choresUntilSweep = 2 * CHORES_PER_SWEEP;
    this.lastChores = now;
    if (--this.choresUntilSweep === 0) {
      this.choresUntilSweep = CHORES_PER_SWEEP;
      ingest.expire(now, 1000 * this.settings.expirySeconds);
      ingest.checkVelocities();
    }

    const { dialect } = ingest.stats;
    if (dialect !== null && dialect !== this.reportedDialect) this.notify({ type: "dialect", dialect });
    this.reportedDialect = dialect;
    if (ingest.changes?.isEmpty === false && !this.areChangesOffered) {
      this.areChangesOffered = true;
      this.notify({ type: "changes" });
    }
    this.cancelChores = host.after(CHORES_MS, this.doChores);
  };
}
