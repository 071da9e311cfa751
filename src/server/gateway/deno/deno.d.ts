// The part of Deno's API that the gateway uses.

declare namespace Deno {
  const args: string[];
  const stdin: { read(into: Uint8Array): Promise<number | null> };
  function exit(code: number): never;
  function upgradeWebTransport(connection: QuicConn): Promise<WebTransport & { url: string }>;

  class QuicEndpoint {
    constructor(options: { hostname: string; port: number });
    listen(options: QuicListenOptions): QuicListener;
    close(): void;
  }

  interface QuicListenOptions {
    cert: string;
    key: string;
    alpnProtocols: string[];
    keepAliveInterval: number;
    maxIdleTimeout: number;
    maxConcurrentBidirectionalStreams: number;
    maxConcurrentUnidirectionalStreams: number;
  }

  interface QuicListener {
    incoming(): Promise<QuicIncoming>;
  }

  interface QuicIncoming {
    accept(): Promise<QuicConn>;
    refuse(): void;
  }

  interface QuicConn {
    readonly closed: Promise<unknown>;
    readonly maxDatagramSize: number;
    readDatagram(): Promise<Uint8Array>;
    sendDatagram(bytes: Uint8Array): Promise<void>;
    close(info?: { closeCode: number; reason: string }): void;
  }
}

declare function setImmediate(action: () => void): unknown;

interface Uint8Array {
  toBase64(): string;
}
