import { DEFAULT_ENTITY_LIMIT, MAX_ENTITY_LIMIT } from "../../shared/channel/limits.ts";
import { checkChoice, checkInteger, checkRange } from "../../shared/errors.ts";
import { createBoard } from "../../shared/net-board.ts";
import type { NetSettings } from "../../shared/net-contract.ts";
import { DIALECT_NAMES, type DialectChoice } from "../../shared/zone-terms.ts";
import { type LinkOptions, linkSettings } from "./link-settings.ts";

/** For `connectZone`. */
export interface ZoneOptions extends LinkOptions {
  /** Default `auto`. */
  dialect?: DialectChoice;
  /** Entities past this many are refused. Default 1,000,000; at most 2,000,000. */
  maxEntities?: number;
  /** How long a silent entity stays; in `packed`, how long entities outlast the connection. Default 2. */
  expirySeconds?: number;
  /** `packed`: only entities within this many metres of the camera are sent. Default: the whole zone. */
  viewRadius?: number;
  /** The 100-byte dialects: false saves 100 bytes an entity, and `inspect` then rounds and has no payload. */
  keepRecords?: boolean;
  /** Starts the net worker: one that calls `serveNet`, or Skein's own where a bundler does not find it. */
  worker?: () => Worker;
}

export function netSettings(url: string | URL, options: ZoneOptions): NetSettings {
  const { dialect = "auto", maxEntities = DEFAULT_ENTITY_LIMIT, expirySeconds = 2 } = options;
  return {
    ...linkSettings("zone", url, options),
    dialect: checkChoice("dialect", dialect, ["auto", ...DIALECT_NAMES]),
    maxEntities: checkInteger("maxEntities", maxEntities, 1, MAX_ENTITY_LIMIT),
    expirySeconds: checkRange("expirySeconds", expirySeconds, 0.1, 86_400),
    keepRecords: options.keepRecords ?? true,
    board: createBoard(),
  };
}
