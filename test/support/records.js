// Writes zone records straight from the published layout, so that tests share no code with the decoder.

/** One 100-byte record. `velocity` and `acceleration` are raw 16-bit values. */
export function record({
  id,
  position = [0, 0, 0],
  velocity = [0, 0, 0],
  acceleration = [0, 0, 0],
  ...rest
}) {
  const { tick = 0, entityClass = 0, owner = 0, flags = 0, payload = [] } = rest;
  const view = new DataView(new ArrayBuffer(100));
  view.setInt32(0, id, true);
  for (let axis = 0; axis < 3; axis++) {
    view.setFloat64(4 + 8 * axis, position[axis], true);
    view.setInt16(28 + 2 * axis, velocity[axis], true);
    view.setInt16(34 + 2 * axis, acceleration[axis], true);
  }
  view.setUint32(40, tick << 8, true);
  view.setUint32(44, (entityClass << 24) | (owner << 8) | flags, true);
  for (const [word, value] of payload.entries()) view.setUint32(48 + 4 * word, value, true);
  return new Uint8Array(view.buffer);
}

export function bare(...entities) {
  const bytes = new Uint8Array(100 * entities.length);
  for (const [index, entity] of entities.entries()) bytes.set(record(entity), 100 * index);
  return bytes;
}

export function framed(...entities) {
  const records = bare(...entities);
  return Uint8Array.of(0x05, 0x40 | (records.length >> 8), records.length & 0xff, ...records);
}
