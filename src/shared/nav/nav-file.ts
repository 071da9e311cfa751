// The nav file: what the baker writes and the nav worker loads. It is little-endian.
//
//   The envelope, which every version keeps:
//     "SKNV", u32 version, u32 length of the whole file, u32 CRC-32 of the body
//   The body of version 1:
//     agent    f64 height, radius, maxClimb, maxSlope
//     cell     f64 size, height
//     grid     point origin, f64 tileSize
//     areas    list of: name, f64 cost. An area's Detour id is its place in the list.
//     tiles    list of: u32 length, and that many bytes for Detour's addTile (see detour-tile.ts)
//     links    list of: u32 id, point start, point end, flag bidirectional, u32 area, u32 tile, u32 polygon
//     groups   list of: name, flag enabledByDefault, list of none or one (point min, point max),
//              list of (u32 tile, u32 polygon), list of u32 link id
//
// A list is a u32 count and its items, a point three f64, a flag a u32, and a name a u32 count and that many
// UTF-16 units, padded to four bytes.

import { crc32 } from "../crc32.ts";
import { SkeinError } from "../errors.ts";
import { viewOf } from "../parts.ts";
import { Damage, demand, FieldReader, FieldWriter } from "./file-fields.ts";
import {
  checkContents,
  MAX_AREAS,
  MAX_LINKS,
  MAX_ROUTE_GROUPS,
  MAX_TILES,
  type NavContents,
  type NavFile,
  type PolygonPlace,
  REFERENCE_BITS,
} from "./nav-contents.ts";
import { MAX_NAV_FILE_BYTES } from "./nav-terms.ts";

export const NAV_VERSION = 1;
const MAGIC = Uint8Array.from("SKNV", (letter) => letter.charCodeAt(0));
const ENVELOPE = { version: 4, length: 8, checksum: 12, body: 16 } as const;

export function encodeNavFile(nav: NavContents): Uint8Array<ArrayBuffer> {
  const body = encodeBody(nav);
  const bytes = new Uint8Array(ENVELOPE.body + body.length);
  const view = viewOf(bytes);
  bytes.set(MAGIC);
  view.setUint32(ENVELOPE.version, NAV_VERSION, true);
  view.setUint32(ENVELOPE.length, bytes.length, true);
  view.setInt32(ENVELOPE.checksum, crc32(body), true);
  bytes.set(body, ENVELOPE.body);
  return bytes;
}

/** Throws `bad-file` or `unknown-version` for anything that Detour should not see. `name` begins the message. */
export function decodeNavFile(bytes: Uint8Array, name = "The nav file"): NavFile {
  try {
    const nav = decodeBody(new FieldReader(openEnvelope(bytes, name)));
    return { ...nav, ...checkContents(nav) };
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    throw new SkeinError(
      "bad-file",
      `${name} is corrupt: ${error.message}.`,
      "Copy it again, or bake it again.",
    );
  }
}

function openEnvelope(bytes: Uint8Array, name: string): Uint8Array {
  const refusal = (problem: string, fix: string) => new SkeinError("bad-file", `${name} ${problem}.`, fix);
  const cutShort = (detail: string) => refusal(`is cut short: ${detail}`, "Copy it again, or bake it again.");
  if (bytes.subarray(0, MAGIC.length).some((byte, at) => byte !== MAGIC[at])) {
    throw refusal("is not a Skein nav file", "Give the file that `skein bake` wrote.");
  }
  if (bytes.length < ENVELOPE.body) throw cutShort(`it has only ${bytes.length} bytes`);
  if (bytes.length > MAX_NAV_FILE_BYTES) {
    throw refusal(`is over ${MAX_NAV_FILE_BYTES / 2 ** 20} MiB`, "Bake the level in parts.");
  }

  const view = viewOf(bytes);
  const [version, length] = [view.getUint32(ENVELOPE.version, true), view.getUint32(ENVELOPE.length, true)];
  if (version > NAV_VERSION) {
    throw new SkeinError(
      "unknown-version",
      `${name} is newer than this Skein: it has version ${version}, and this reads version ${NAV_VERSION}.`,
      "Update Skein, or bake the level again with this release.",
    );
  }
  const body = bytes.subarray(ENVELOPE.body);
  const isIntact = crc32(body) === view.getInt32(ENVELOPE.checksum, true);
  if (!isIntact && bytes.length < length) throw cutShort(`it has ${bytes.length} of its ${length} bytes`);
  demand(bytes.length === length, `it has ${bytes.length} bytes, and says that it has ${length}`);
  demand(isIntact, "its checksum does not match");
  demand(version === NAV_VERSION, `there was never a version ${version}`);
  return body;
}

function encodeBody({ agent, cell, origin, tileSize, areas, tiles, links, groups }: NavContents): Uint8Array {
  const out = new FieldWriter();
  const writePlace = ({ tile, polygon }: PolygonPlace) => {
    out.integer(tile);
    out.integer(polygon);
  };
  out.numbers(agent.height, agent.radius, agent.maxClimb, agent.maxSlope);
  out.numbers(cell.size, cell.height, ...origin, tileSize);
  out.list(areas, ({ name, cost }) => {
    out.name(name);
    out.numbers(cost);
  });
  out.list(tiles, (tile) => out.block(tile));
  out.list(links, (link) => {
    out.integer(link.id);
    out.numbers(...link.start, ...link.end);
    out.integer(Number(link.bidirectional));
    out.integer(link.area);
    writePlace(link);
  });
  out.list(groups, (group) => {
    out.name(group.name);
    out.integer(Number(group.enabledByDefault));
    out.list(group.bounds ? [group.bounds] : [], ({ min, max }) => out.numbers(...min, ...max));
    out.list(group.polygons, writePlace);
    out.list(group.linkIds, (id) => out.integer(id));
  });
  return out.written;
}

function decodeBody(read: FieldReader): NavContents {
  const readPlace = (): PolygonPlace => ({ tile: read.integer(), polygon: read.integer() });
  const nav: NavContents = {
    agent: { height: read.number(), radius: read.number(), maxClimb: read.number(), maxSlope: read.number() },
    cell: { size: read.number(), height: read.number() },
    origin: read.point(),
    tileSize: read.number(),
    areas: read.list("areas", MAX_AREAS, () => ({ name: read.name(), cost: read.number() })),
    tiles: read.list("tiles", MAX_TILES, () => read.block()),
    links: read.list("links", MAX_LINKS, () => ({
      id: read.integer(),
      start: read.point(),
      end: read.point(),
      bidirectional: read.flag(),
      area: read.integer(),
      ...readPlace(),
    })),
    groups: read.list("route groups", MAX_ROUTE_GROUPS, () => ({
      name: read.name(),
      enabledByDefault: read.flag(),
      bounds: read.list("bounds for a group", 1, () => ({ min: read.point(), max: read.point() }))[0],
      polygons: read.list("polygons in a group", 2 ** REFERENCE_BITS, readPlace),
      linkIds: read.list("links in a group", MAX_LINKS, () => read.integer()),
    })),
  };
  demand(read.isFinished, "there are bytes after its last field");
  return nav;
}
