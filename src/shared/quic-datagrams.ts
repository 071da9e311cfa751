/** The part of Deno's `QuicConn` that carries datagrams. */
export interface DatagramConnection {
  readonly maxDatagramSize: number;
  readDatagram(): Promise<Uint8Array>;
  sendDatagram(bytes: Uint8Array): Promise<void>;
}

/** HTTP/3 starts each datagram with its session's number, and a connection's first and only session is 0. */
const SESSION = 0;

/**
 * A WebTransport session's datagrams, straight from its QUIC connection in Deno. The streams of Deno's own
 * `WebTransport` cost more for each datagram than QUIC and the zone together.
 */
export class QuicDatagrams {
  private readonly read: () => Promise<Uint8Array>;

  /** Before Deno's `WebTransport` starts to read from the connection, which it then never does. */
  constructor(private readonly connection: DatagramConnection) {
    this.read = connection.readDatagram.bind(connection);
    connection.readDatagram = () => Promise.reject(new Error("The datagrams are read elsewhere."));
  }

  get maxBytes(): number {
    return this.connection.maxDatagramSize - 1;
  }

  /** Resolves when the connection has closed. */
  async listen(onDatagram: (bytes: Uint8Array) => void): Promise<void> {
    for (;;) {
      let datagram: Uint8Array;
      try {
        datagram = await this.read();
      } catch {
        return;
      }
      if (datagram[0] === SESSION) onDatagram(datagram.subarray(1));
    }
  }

  /** It waits while QUIC's buffer is full. What is too large, or comes after the close, is dropped. */
  send(bytes: Uint8Array): Promise<void> {
    const datagram = new Uint8Array(1 + bytes.length);
    datagram[0] = SESSION;
    datagram.set(bytes, 1);
    return this.connection.sendDatagram(datagram).catch(() => {});
  }
}
