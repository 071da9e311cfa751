// Each record is derived from the entity's id and a version, so a mix of two writes shows. The look has a
// version of its own, which the motion record repeats, so a look that went missing shows too.

export const ID_COUNT = 60_000;
/** These ids are in different pages, always live, and written by every batch. */
export const ANCHORS = 4;
/** Words of the shared control array. */
export const PAUSED = 0;

const motion = { x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0, ax: 0, ay: 0, az: 0 };
const vector = { x: 0, y: 0, z: 0 };
const found = { id: 0, version: 0 };

export function writePattern(row, id, version, changesLook) {
  if (changesLook) {
    vector.x = vector.y = vector.z = (version + id) % 2048;
    row.setScale(vector);
    vector.x = id;
    vector.y = version;
    row.setData(vector);
    row.setColor(version);
  }
  motion.x = id;
  motion.y = row.color / 64;
  motion.z = -version / 64;
  motion.vx = motion.az = version % 2048;
  row.setMotion(motion);
}

/** The entity's id and version, in an object that is reused; null if it is torn. */
export function readPattern(row) {
  row.getPosition(vector);
  const id = vector.x;
  const lookVersion = 64 * vector.y;
  const version = -64 * vector.z;
  row.getVelocity(vector);
  if (vector.x !== version % 2048 || row.color !== lookVersion) return null;
  row.getData(vector);
  if (vector.x !== id || vector.y !== lookVersion) return null;
  row.getScale(vector);
  if (vector.x !== (lookVersion + id) % 2048 || vector.z !== vector.x) return null;
  found.id = id;
  found.version = version;
  return found;
}
