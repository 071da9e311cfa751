import { SkeinError } from "../../shared/errors.ts";
import { ENCODERS } from "../../shared/wire/encode.ts";
import { type DialectName, STANDARD_ZONE_CAPACITY } from "../../shared/zone-terms.ts";
import { Walkers } from "../avatars/walkers.ts";
import { PackedService } from "../packed/service.ts";
import type { ZonePlayer } from "../players/player.ts";
import { RecordService } from "../records/service.ts";
import { Swarm } from "../swarm/swarm.ts";
import { type Endpoint, openEndpoint, withEndpoint } from "./endpoint.ts";
import { checkEntityCount, settleOptions, type ZoneServerOptions, type ZoneSettings } from "./options.ts";
import type { Service } from "./peer.ts";
import { MAX_ENTITIES } from "./source.ts";
import { World } from "./world.ts";

/** A running zone. */
export interface ZoneServer extends Endpoint {
  readonly dialect: DialectName;
  readonly entityCount: number;
  /** Ticks since the start. */
  readonly tick: number;
  /** The clients that have an avatar. */
  readonly players: readonly ZonePlayer[];
  /** Adds or removes entities at the end; the others keep their ids and places. */
  setEntityCount(count: number): void;
}

/** Starts a zone that ticks 20 times a second. */
export async function startZone(options: ZoneServerOptions = {}): Promise<ZoneServer> {
  const settings = settleOptions(options);
  const source = settings.source ?? new Swarm(settings.entities, settings.seed);
  const { avatars, seed, dialect, onWarning } = settings;
  const world = new World(
    source,
    dialect,
    onWarning,
    typeof avatars === "number" ? new Walkers(avatars, seed) : avatars,
  );
  const service = serviceFor(settings, world);
  const endpoint = await openEndpoint("zone", service, settings, {
    get capacity() {
      return settings.capacity ?? defaultCapacity(source.count);
    },
    map: settings.source ? "" : "swarm",
    dialect: settings.dialect,
  });

  return withEndpoint(endpoint, {
    dialect: settings.dialect,
    get entityCount() {
      return source.count;
    },
    get tick() {
      return world.tick;
    },
    get players() {
      return world.players.playing;
    },
    setEntityCount(count: number) {
      if (!source.setCount) {
        throw new SkeinError("bad-source", "This zone's source has no setCount().", "Give it one.");
      }
      source.setCount(checkEntityCount(count));
    },
  });
}

function serviceFor(settings: ZoneSettings, world: World): Service {
  if (settings.dialect !== "packed") return new RecordService(world, ENCODERS[settings.dialect]);
  return new PackedService(world, world.players, {
    ...settings,
    evictAfterMs: 1000 * settings.evictAfterSeconds,
  });
}

function defaultCapacity(count: number): number {
  return count <= STANDARD_ZONE_CAPACITY ? STANDARD_ZONE_CAPACITY : MAX_ENTITIES;
}
