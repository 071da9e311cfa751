// The real relay, net core and simulation, joined by a simulated link on a clock that the test turns.

import { RelayService } from "../../../src/server/relay/service.ts";
import { Door } from "../../../src/server/zone/door.ts";
import { SimulatedPath, settleConditions } from "../../../src/server/zone/link-simulator.ts";
import { PoseTable } from "../../../src/shared/channel/table.ts";
import { SimulationBoard } from "../../../src/shared/simulation/contract.ts";
import { unpackError } from "../../../src/shared/worker-contract.ts";
import { RelayClient } from "../../../src/workers/net/core/relay-client.ts";
import { simulationServer } from "../../../src/workers/physics/core/game/simulation-server.ts";

export class TestClock {
  time = 1000;
  timers = [];
  now = () => this.time;

  after = (milliseconds, action) => {
    const timer = { at: this.time + Math.max(0, milliseconds), action };
    this.timers.splice(this.timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      timer.action = undefined;
    };
  };

  /** Promises get their turn after each timer, as they would in a real event loop. */
  async run(milliseconds) {
    const end = this.time + milliseconds;
    for (await settle(); this.timers[0]?.at <= end; await settle()) {
      const { at, action } = this.timers.shift();
      this.time = Math.max(at, this.time);
      action?.();
    }
    this.time = Math.max(end, this.time);
  }

  async runUntil(isDone, mostMs = 30_000) {
    for (let waited = 0; !isDone(); waited += 20) {
      if (waited > mostMs) throw new Error(`Not within ${mostMs} ms: ${isDone}`);
      await this.run(20);
    }
  }
}

async function settle() {
  for (let turns = 0; turns < 8; turns++) await undefined;
}

/** A simulation as its page would see it. While it is `frozen`, its thread does nothing. */
export class TestPeer {
  board = new Int32Array(new SharedArrayBuffer(4 * SimulationBoard.length));
  table = new PoseTable();
  states = [];
  errors = [];
  mismatches = [];
  messages = [];
  backlog = undefined;

  constructor(clock, module, engine) {
    this.api = simulationServer(module, engine, {
      clock: { now: clock.now, after: (milliseconds, action) => this.timer(clock, milliseconds, action) },
      notify: (notice) => this.hear(notice),
      adopt: (port) => ({
        ...port,
        addEventListener: (type, listener) =>
          port.addEventListener(type, (event) => this.whenThawed(() => listener(event))),
      }),
    });
  }

  open(settings) {
    this.api.open({ board: this.board, selfCheck: false, record: false, ...settings });
    return this;
  }

  get steps() {
    return this.board[SimulationBoard.step];
  }

  get state() {
    return this.api.state();
  }

  send(data) {
    this.api.send(JSON.stringify(data));
  }

  freeze() {
    this.backlog = [];
  }

  thaw() {
    const { backlog } = this;
    this.backlog = undefined;
    for (const action of backlog) action();
  }

  whenThawed(action) {
    if (this.backlog) this.backlog.push(action);
    else action();
  }

  timer(clock, milliseconds, action) {
    let isCancelled = false;
    clock.after(milliseconds, () => this.whenThawed(() => isCancelled || action()));
    return () => {
      isCancelled = true;
    };
  }

  hear(notice) {
    if (notice.type === "buffer") this.table.attach(notice.buffer);
    else if (notice.type === "error") this.errors.push(unpackError(notice.error));
    else if (notice.type === "mismatch") this.mismatches.push(notice.mismatch);
    else if (notice.type === "news")
      queueMicrotask(() =>
        this.messages.push(...this.api.takeNews().messages.map((text) => JSON.parse(text))),
      );
    else if (notice.type === "status") {
      this.status = notice.status;
      if (this.states.at(-1) !== notice.status.state) this.states.push(notice.status.state);
    }
  }
}

export class Rig {
  clock = new TestClock();
  links = 0;

  constructor(engine, { link = {}, ...settings } = {}) {
    this.engine = engine;
    this.settings = { maxPeers: 16, maxRooms: 256, speed: 1, evictAfterMs: 5000, ...settings };
    this.setLink(link);
    this.restartRelay();
    const tick = () => {
      this.door.showOut();
      this.relay.tick();
      this.clock.after(50, tick);
    };
    tick();
  }

  setLink(conditions) {
    this.conditions = settleConditions(conditions);
  }

  restartRelay() {
    for (const wire of this.wires ?? []) wire.close();
    this.wires = [];
    this.relay = new RelayService(this.clock, this.settings);
    this.door = new Door(this.relay, { maxClients: 256, clientPacketsPerSecond: 1e9 });
  }

  join(module, { room = "main", engine = this.engine, ...settings } = {}) {
    const { clock } = this;
    const peer = new TestPeer(clock, module, engine);
    peer.netErrors = [];
    let onEvent;
    const host = {
      ...{ hasWebTransport: false, now: clock.now, after: clock.after, random: () => 0.5 },
      dial: () => {
        peer.wire = this.dial(() => peer.isCutOff);
        return peer.wire;
      },
    };
    const client = new RelayClient(
      host,
      { server: "relay", target: { name: "rig", websocket: "ws://rig" }, transport: "auto" },
      {
        deliver: (data) => clock.after(0, () => onEvent({ data })),
        notify: ({ error }) => error && peer.netErrors.push(unpackError(error)),
      },
    );
    const port = {
      postMessage: (order) => clock.after(0, () => client.obey(order)),
      addEventListener: (_, listener) => {
        onEvent = listener;
      },
    };
    return peer.open({ mode: "relay", room, port, ...settings });
  }

  /** A link as the net core has it. While `isCutOff()`, nothing passes either way, and no one is told. */
  dial(isCutOff = () => false) {
    const { clock } = this;
    const pathTo = (deliver) => {
      const path = new SimulatedPath(this.links++);
      return (bytes) => {
        const arrival = path.arrivalOf(bytes.length, clock.now(), this.conditions);
        if (arrival !== null && !isCutOff())
          clock.after(arrival - clock.now(), () => wire.isOpen && deliver(bytes));
      };
    };
    let onDatagram;
    let onClosed;
    const toPeer = pathTo((bytes) => onDatagram?.(bytes));
    const wire = {
      ...{ transport: "websocket", url: "ws://rig", ready: Promise.resolve(), isOpen: true },
      closed: new Promise((resolve) => {
        onClosed = resolve;
      }),
      listen(listener) {
        onDatagram = listener;
      },
      send: pathTo((bytes) => listener.receive(bytes)),
      close() {
        if (!wire.isOpen) return;
        wire.isOpen = false;
        listener.end();
        onClosed("it was closed");
      },
    };
    const send = (datagrams) => datagrams.forEach(toPeer);
    const listener = this.door.admit(
      { transport: "websocket", send, close: wire.close },
      new URLSearchParams(),
    );
    this.wires.push(wire);
    return wire;
  }

  /** Runs the clock while each peer throws something four times a second. */
  async play(peers, seconds) {
    for (let beat = 0; beat < 4 * seconds; beat++) {
      for (const peer of peers) peer.send({ speed: 4 + (beat % 7) });
      await this.clock.run(250);
    }
  }
}
