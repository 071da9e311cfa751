// Every quarter of a record is derived from the entity's id and version, so a mix of two writes shows.

export const ID_COUNT = 60_000;
/** These ids are in different pages, always live, and written by every batch. */
export const ANCHORS = 4;
/** Words of the shared control array. */
export const PAUSED = 0;

const motion = { x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0, ax: 0, ay: 0, az: 0 };
const vector = { x: 0, y: 0, z: 0 };

export function writePattern(row, id, version) {
  motion.x = id;
  motion.z = -version;
  motion.vx = motion.az = version % 2048;
  row.setMotion(motion);
  vector.x = vector.y = vector.z = (version + id) % 2048;
  row.setScale(vector);
  vector.x = id;
  vector.y = version;
  row.setData(vector);
  row.setColor(version);
}

/** The record's id and version, in an object that is reused; null if it is torn. */
export function readPattern(row) {
  row.getData(vector);
  const { x: id, y: version } = vector;
  row.getPosition(vector);
  if (vector.x !== id || vector.z !== -version || row.color !== version) return null;
  row.getVelocity(vector);
  if (vector.x !== version % 2048) return null;
  row.getScale(vector);
  if (vector.x !== (version + id) % 2048 || vector.z !== vector.x) return null;
  found.id = id;
  found.version = version;
  return found;
}

const found = { id: 0, version: 0 };
