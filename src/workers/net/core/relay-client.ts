import { SkeinError } from "../../../shared/errors.ts";
import type {
  LinkEvent,
  LinkOrder,
  RelayLinkStats,
  RelayNetNotice,
} from "../../../shared/lockstep/messages.ts";
import { MAX_TRANSFER_BYTES } from "../../../shared/lockstep/messages.ts";
import { BULK, Stream, URGENT } from "../../../shared/lockstep/stream.ts";
import type { LinkSettings } from "../../../shared/net-contract.ts";
import { isPacket, PacketType, typeOf } from "../../../shared/wire/packed/envelope.ts";
import { readRefusal } from "../../../shared/wire/packed/packets.ts";
import { packError } from "../../../shared/worker-contract.ts";
import { Connection } from "./connection.ts";
import type { NetHost } from "./host.ts";

/** Room for a snapshot, and for the turns that come with it. */
const LONGEST_MESSAGE_BYTES = 3 * MAX_TRANSFER_BYTES;

interface RelayClientListener {
  /** For the simulation. */
  deliver(event: LinkEvent): void;
  /** For the page. */
  notify(notice: RelayNetNotice): void;
}

/** Keeps a link to a relay, and carries a simulation's messages over it. It does not read them. */
export class RelayClient {
  /** Counts the links. */
  link = 0;
  private readonly connection: Connection;
  private stream: Stream | undefined;
  private bytes = 0;

  constructor(
    private readonly host: NetHost,
    settings: LinkSettings,
    private readonly listener: RelayClientListener,
  ) {
    this.connection = new Connection(host, settings, {
      onLink: () => this.openStream(),
      onDatagram: (bytes) => this.receive(bytes),
      onStatus: (status, error) => {
        if (status.state === "reconnecting") this.closeStream();
        listener.notify({ status, error: error && packError(error) });
      },
    });
    void this.connection.run();
  }

  obey(order: LinkOrder): void {
    if ("close" in order) {
      this.connection.close();
      this.closeStream();
    } else if (order.link === this.link) this.stream?.send(order.bytes, order.isBulk ? BULK : URGENT);
  }

  stats(): RelayLinkStats {
    return { bytes: this.bytes, roundTripMs: this.stream?.lastRoundTripMs ?? null };
  }

  private openStream(): void {
    this.stream?.close();
    this.stream = new Stream(this.host, {
      transmit: (packet) => this.connection.send(packet),
      deliver: (bytes) => this.listener.deliver({ bytes, arrivedAt: this.host.now() }),
      limit: () => LONGEST_MESSAGE_BYTES,
    });
    this.listener.deliver({ link: ++this.link });
  }

  private closeStream(): void {
    if (this.stream === undefined) return;
    this.stream.close();
    this.stream = undefined;
    this.listener.deliver({ link: null });
  }

  private receive(packet: Uint8Array): void {
    this.bytes += packet.length;
    const type = isPacket(packet) ? typeOf(packet) : undefined;
    if (type === PacketType.refusal) this.connection.fail(readRefusal(packet, "relay"));
    else if (type !== PacketType.stream || this.stream?.receive(packet) === false) {
      const problem = "The server at the relay's address does not speak Skein's lockstep protocol.";
      this.connection.fail(
        new SkeinError("bad-datagram", problem, "Give the address of a relay, not of a zone."),
      );
    }
  }
}
