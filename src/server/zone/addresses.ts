import type { Shard } from "../../shared/zone-terms.ts";
import { isEveryInterface, urlHostname } from "../http/listen.ts";
import type { CertificateFiles } from "./certificate-files.ts";
import type { settleEndpoint } from "./endpoint-options.ts";

type Settings = Pick<ReturnType<typeof settleEndpoint>, "publicAddress" | "publicWebsocket">;

/** Where a server is: for its own machine, and for clients, who may come through a proxy or a mapped port. */
export class Addresses {
  constructor(
    private readonly bound: { address: string; port: number; path: string },
    private readonly settings: Settings,
    private readonly certificate: CertificateFiles | undefined,
  ) {}

  direct(protocol: "webtransport" | "websocket" | "http", path = this.bound.path): string {
    return `${this.schemeOf(protocol)}://${this.hostnameFor(undefined)}:${this.bound.port}${path}`;
  }

  /** For a client that reached the list by the name `asked`. */
  listed(asked: string | undefined): Pick<Shard, "address" | "port" | "path" | "websocket"> {
    const { publicAddress, publicWebsocket } = this.settings;
    const { path } = this.bound;
    const address = publicAddress?.hostname ?? this.hostnameFor(asked);
    const port = publicAddress?.port ?? this.bound.port;
    const websocket = publicWebsocket ?? `${this.schemeOf("websocket")}://${address}:${port}${path}`;
    return { address, port, path, websocket };
  }

  private hostnameFor(asked: string | undefined): string {
    const own = urlHostname(this.bound.address);
    const wanted = (isEveryInterface(this.bound.address) && asked) || own;
    return this.certificate?.nameAmong(asked, this.settings.publicAddress?.hostname, own) ?? wanted;
  }

  private schemeOf(protocol: "webtransport" | "websocket" | "http"): string {
    if (protocol === "webtransport") return "https";
    return `${protocol === "http" ? "http" : "ws"}${this.certificate ? "s" : ""}`;
  }
}
