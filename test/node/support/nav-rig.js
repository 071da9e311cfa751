// The nav core on its real rings, with a clock that the test turns.

import { onTestFinished } from "vitest";
import { AgentBoard } from "../../../src/shared/nav/agent-board.ts";
import { RING_WORDS, replyCodec, requestCodec, toPath } from "../../../src/shared/nav/nav-records.ts";
import {
  AGENT_EVENTS,
  ERRANDS,
  FAILURES,
  MAX_NODES,
  QUERY_KINDS,
} from "../../../src/shared/nav/nav-terms.ts";
import { WordRing } from "../../../src/shared/nav/word-ring.ts";
import { SteeringCells } from "../../../src/shared/steering.ts";
import { loadDetour } from "../../../src/workers/nav/core/detour.ts";
import { NavCore } from "../../../src/workers/nav/core/nav-core.ts";
import { SharedMemoryHost } from "../../../src/workers/nav/core/shared-memory-host.ts";

export const STEP = 1 / 30;
export const detour = await loadDetour();
const floats = (...values) => Float32Array.from(values.flat(3));

export class NavRig {
  time = 0;
  answers = [];
  events = [];
  characters = [];
  lastNumber = 0;

  /** `wrap` may stand between the core and its host. */
  constructor(bytes, wrap = (host) => host, atEnd = onTestFinished) {
    const rings = { requests: WordRing.allocate(RING_WORDS), replies: WordRing.allocate(RING_WORDS) };
    this.host = new SharedMemoryHost(rings, () => this.time, Object);
    this.core = new NavCore(detour, wrap(this.host), STEP);
    this.summary = this.host.deliver("load", [0, bytes, "The level"]);
    atEnd(() => this.dispose());
  }

  dispose() {
    for (const team of [...this.core.teams.keys()]) this.host.deliver("removeTeam", [team]);
    if (this.core.levels.size > 0) this.host.deliver("unload", [0]);
  }

  send(request) {
    if (!this.host.requests.write(requestCodec.encode(request))) throw new Error("The ring is full.");
  }

  setRoute(name, enabled) {
    const group = this.summary.groups.findIndex((each) => each.name === name);
    this.send({ type: "setRoute", mesh: 0, group, enabled: Number(enabled) });
  }

  costs(byName = {}) {
    const areaOf = (name) => this.summary.areas.findIndex((area) => area.name === name);
    return floats(Object.entries(byName).map(([name, cost]) => [areaOf(name), cost]));
  }

  /** Returns the ticket. */
  post(kind, points, { costs, ...options } = {}) {
    const ticket = ++this.lastNumber;
    const defaults = { mesh: 0, count: 1, reach: 2, radius: Infinity, maxNodes: MAX_NODES, seed: 1 };
    const given = {
      ticket,
      kind: QUERY_KINDS.indexOf(kind),
      points: floats(points),
      costs: this.costs(costs),
    };
    this.send({ type: "query", ...defaults, ...options, ...given });
    return ticket;
  }

  /** One turn. True if there is more to do at once. */
  turn() {
    const isBusy = this.core.turn() === 0;
    for (let words = this.host.replies.read(); words; words = this.host.replies.read()) {
      const reply = replyCodec.decode(words);
      if (reply.type === "answers") this.answers.push(reply);
      else this.events.push(...Array.from(reply.slots, (_, index) => this.describe(reply, index)));
    }
    return isBusy;
  }

  describe({ slots, names, details }, index) {
    const [name, detail] = [AGENT_EVENTS[names[index]], details[index]];
    const what = { arrive: "", fail: ` ${FAILURES[detail]}`, link: ` ${detail & 1 ? "back" : "on"}` };
    return { slot: slots[index], text: name + what[name] };
  }

  /** Every answer, as a path. */
  askAll(kind, points, options) {
    this.answers = [];
    this.post(kind, points, options);
    while (this.turn());
    return this.answers.flatMap(({ statuses, lengths, pointCounts, points, links, revision }) => {
      let end = 0;
      return Array.from(statuses, (status, index) => {
        const start = end;
        end += pointCounts[index];
        return toPath(
          status,
          lengths[index],
          points.subarray(3 * start),
          links.subarray(start, end),
          revision,
        );
      });
    });
  }

  ask(kind, points, options) {
    return this.askAll(kind, points, options)[0];
  }

  path(from, to, options) {
    return this.ask("path", [from, to], options);
  }

  /** Steps until `isDone`, or for that long. Returns whether it was done. */
  run(seconds, isDone = () => false) {
    for (let step = 0; step < seconds / STEP; step++) {
      this.time += 1000 * STEP;
      while (this.turn());
      for (const character of this.characters) character.move();
      if (isDone()) return true;
    }
    return false;
  }

  addTeam(method, slots, { costs, events = 7, ...options }, steering) {
    const team = ++this.lastNumber;
    const board = new AgentBoard(AgentBoard.allocate(slots));
    const defaults = { team, mesh: 0, speed: 3, arriveWithin: 0.25, maxNodes: MAX_NODES, seed: 1 };
    this.host.share(team, { board: board.buffer, steering });
    this.host.deliver(method, [{ ...defaults, ...options, costs: this.costs(costs) }]);
    this.send({ type: "listen", team, events });
    const orders = new Uint32Array(slots);
    return {
      team,
      state: (slot = 0) => board.readState(slot, orders[slot]),
      stats: () => this.host.deliver("stats", [team]),
      chase: (slot, quarry) =>
        this.send({ type: "chase", team, slot, order: ++orders[slot], quarry: quarry.team }),
      order: (slot, kind, points = [], more = {}) => {
        const fields = { radius: Infinity, pauseSeconds: 0, ...more, points: floats(points) };
        this.send({
          type: "order",
          team,
          slot,
          order: ++orders[slot],
          errand: ERRANDS.indexOf(kind),
          ...fields,
        });
      },
    };
  }

  /** Has an agent at each of the points. */
  addCrowd(points, options = {}) {
    const settings = { maxAgents: points.length, radius: 0.34, linkArc: 0, ...options };
    const crowd = this.addTeam("addCrowd", points.length, settings);
    for (const [slot, point] of points.entries()) {
      const look = { class: 0, speed: NaN, color: NaN, data: floats() };
      this.send({
        type: "add",
        team: crowd.team,
        slot,
        order: 0,
        id: slot,
        position: floats(point),
        ...look,
      });
    }
    const { agents } = this.core.teams.get(crowd.team);
    return { ...crowd, positions: () => [...agents.values()].map(({ position }) => ({ ...position })) };
  }

  /** Stands in for the physics worker: the feet go where the velocity says, unless `isHeld`. */
  addCharacter([x, y, z], options = {}) {
    const steering = SteeringCells.allocate();
    const cells = new SteeringCells(steering);
    const character = {
      ...this.addTeam("addCharacter", 1, { jumpSpeed: 0, ...options }, steering),
      feet: { x, y, z },
      velocity: { x: 0, y: 0, z: 0 },
      isHeld: false,
      move() {
        cells.velocity.read(this.velocity);
        if (!this.isHeld) for (const axis of "xz") this.feet[axis] += this.velocity[axis] * STEP;
        cells.feet.write(this.feet);
      },
    };
    character.move();
    this.characters.push(character);
    return character;
  }
}

/** Points in rows, `gap` apart, from a corner. */
export function grid(x, z, columns, rows, gap = 0.8) {
  return Array.from({ length: columns * rows }, (_, index) => [
    x + gap * (index % columns),
    0,
    z + gap * Math.floor(index / columns),
  ]);
}
