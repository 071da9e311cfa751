// A packed zone and real client cores on one thread, with a simulated link and a clock that a test turns.

import { PackedService } from "../../../src/server/packed/service.ts";
import { SimulatedPath, settleConditions } from "../../../src/server/zone/link-simulator.ts";
import { World } from "../../../src/server/zone/world.ts";
import { Board, createBoard } from "../../../src/shared/net-board.ts";
import { ZoneClient } from "../../../src/workers/net/core/zone-client.ts";

const TICK_MS = 50;

/** A source over a plain array of `{ id, class, position, velocity, ... }`, which a test may edit. */
export function listSource(entities, hooks = {}) {
  return {
    get count() {
      return entities.length;
    },
    step(seconds) {
      for (const { position, velocity } of entities) {
        for (const axis in velocity) position[axis] += velocity[axis] * seconds;
      }
    },
    read(index, out) {
      const { position, velocity, acceleration, rotation, fields, ...identity } = entities[index];
      Object.assign(out, identity);
      Object.assign(out.position, position);
      Object.assign(out.velocity, velocity);
      Object.assign(out.acceleration, acceleration);
      Object.assign(out.rotation, rotation);
      Object.assign(out.payload, fields);
    },
    ...hooks,
  };
}

export class Rig {
  now = 0;
  faults = [];
  #timers = [];
  #paths = 0;

  constructor(source, { avatars, ...settings } = {}) {
    this.world = new World(source, "packed", (fault) => this.faults.push(fault), avatars);
    const defaults = { toleranceMetres: 0.03, bytesPerSecond: 10e6, evictAfterMs: 30_000 };
    this.service = new PackedService(
      this.world,
      this.world.players,
      { ...defaults, ...settings },
      () => this.now,
    );
  }

  /** Lets `ticks` ticks of the zone pass. */
  run(ticks) {
    for (let left = ticks; left > 0; left--) {
      const end = this.now + TICK_MS;
      this.service.tick();
      while (this.#timers[0]?.at < end) {
        const { at, action } = this.#timers.shift();
        this.now = Math.max(this.now, at);
        action();
      }
      this.now = end;
    }
  }

  /** `client.link` may be replaced later. `client.tamper(bytes, direction)` gives the packets to deliver instead. */
  async connect({
    link = {},
    view = [0, 0, 0],
    viewRadius = 0,
    maxEntities = 1e6,
    maxDatagramBytes = 1200,
    dialectChoice = "auto",
    ...extensions
  } = {}) {
    const board = createBoard();
    board.set([...view, viewRadius], Board.viewX);
    const client = { link, board, maxDatagramBytes, notices: [], refusals: [], tamper: (bytes) => [bytes] };
    const host = {
      now: () => this.now,
      after: (milliseconds, action) => this.#after(milliseconds, action),
      random: () => 0,
      dial: () => this.#dial(client),
    };
    const target = { name: "rig", websocket: "ws://127.0.0.1/zone" };
    const settings = {
      target,
      transport: "auto",
      dialect: dialectChoice,
      maxEntities,
      expirySeconds: 2,
      board,
    };
    client.core = new ZoneClient(host, settings, (notice) => client.notices.push(notice), extensions);
    client.stats = client.core.roster.stats;
    client.ids = () =>
      client.core
        .inspectAll()
        .map(({ id }) => id)
        .sort((a, b) => a - b);
    await new Promise(setImmediate);
    return client;
  }

  /** Where the client's last record puts an entity at the zone's present tick. */
  positionFor(client, id) {
    const { position, velocity, acceleration, tick } = client.core.inspect(id);
    const t = Math.min(3, ((this.world.tick - tick) * TICK_MS) / 1000);
    return position.map((metres, axis) => metres + velocity[axis] * t + (acceleration[axis] * t * t) / 2);
  }

  #after(milliseconds, action) {
    const timer = { at: this.now + milliseconds, action };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => Object.assign(timer, { action() {} });
  }

  #dial(client) {
    const carry = (direction, deliver) => {
      const path = new SimulatedPath(this.#paths++);
      return (sent) => {
        for (const bytes of client.tamper(sent, direction)) {
          const arrival = path.arrivalOf(bytes.length, this.now, settleConditions(client.link));
          if (arrival !== null) this.#after(arrival - this.now, () => deliver(bytes));
        }
      };
    };
    return {
      transport: "websocket",
      ready: Promise.resolve(),
      closed: new Promise(() => {}),
      close() {},
      send: carry("up", (bytes) => client.session.receive(bytes)),
      listen: (onDatagram) => {
        const send = carry("down", onDatagram);
        client.session = this.service.open({
          maxDatagramBytes: client.maxDatagramBytes,
          bytesPerSecond: Infinity,
          send: (datagrams) => datagrams.forEach(send),
          refuse: (code) => client.refusals.push(code),
          close: () => client.session.end(),
        });
      },
    };
  }
}
