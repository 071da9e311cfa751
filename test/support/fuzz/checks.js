// What targets ask of a result, and the stand-ins for a socket that they share.

import assert from "node:assert/strict";

/** Every number in it, at any depth. */
export function assertFinite(value, what) {
  if (typeof value === "number") assert(Number.isFinite(value), `A number of ${what} is not finite.`);
  else if (ArrayBuffer.isView(value))
    assert(value.every(Number.isFinite), `A number of ${what} is not finite.`);
  else if (typeof value === "object" && value !== null)
    for (const key in value) assertFinite(value[key], what);
}

/** For a check whose caller turns anything that it throws into `bad-file`. */
export function passes(check) {
  try {
    check();
    return true;
  } catch {
    return false;
  }
}

/** A clock whose timers run when `pass` says. */
export class HandClock {
  time = 1000;
  #timers = [];
  now = () => this.time;

  after = (milliseconds, action) => {
    const timer = { at: this.time + Math.max(0, milliseconds), action };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => Object.assign(timer, { action() {} });
  };

  pass(milliseconds) {
    const end = this.time + milliseconds;
    while (this.#timers[0]?.at <= end) {
      const { at, action } = this.#timers.shift();
      this.time = Math.max(at, this.time);
      action();
    }
    this.time = end;
  }
}

/** The net core's host. `host.linked` resolves with the function that hands the client a datagram. */
export function handHost() {
  const clock = new HandClock();
  const link = { transport: "websocket", ready: Promise.resolve(), closed: new Promise(() => {}) };
  Object.assign(link, { send() {}, close() {} });
  const linked = new Promise((listen) => Object.assign(link, { listen }));
  return { clock, now: clock.now, after: clock.after, random: () => 0, dial: () => link, linked };
}

/** A server's end of one connection. */
export function handLine(onDatagram = () => {}) {
  const line = { maxDatagramBytes: 1200, bytesPerSecond: 1e6, isOpen: true };
  const close = () => Object.assign(line, { isOpen: false });
  return Object.assign(line, { send: (datagrams) => datagrams.forEach(onDatagram), refuse: close, close });
}
