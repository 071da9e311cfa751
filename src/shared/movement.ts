// How input moves a player. The zone runs it as the authority, and the net worker runs it to predict.

/** What a player asks for during one tick. */
export class PlayerInput {
  constructor(
    /** The direction to move in, in world axes. Each is from -1 to 1. */
    public x = 0,
    public y = 0,
    public z = 0,
    /** 16 bits for the game's own use. */
    public buttons = 0,
  ) {}
}

/** In metres and seconds. */
export class PlayerBody {
  x = 0;
  y = 0;
  z = 0;
  vx = 0;
  vy = 0;
  vz = 0;
}

/** Advances `body` by one input. It must depend on nothing but its arguments, since inputs are replayed. */
export type Movement = (body: PlayerBody, input: Readonly<PlayerInput>, seconds: number) => void;

const SWIMMING_SPEED = 6;
/** How much of the way to the wanted velocity a swimmer goes in a second. */
const AGILITY = 4;
const STANDSTILL = 0.01;

/** The default movement: free in all three axes, with some inertia. */
export const swim: Movement = (body, { x, y, z }, seconds) => {
  const speed = SWIMMING_SPEED / Math.max(1, Math.sqrt(x * x + y * y + z * z));
  const ease = (velocity: number, axis: number) => {
    const eased = velocity + Math.min(1, AGILITY * seconds) * (speed * axis - velocity);
    return axis === 0 && Math.abs(eased) < STANDSTILL ? 0 : eased;
  };
  body.vx = ease(body.vx, x);
  body.vy = ease(body.vy, y);
  body.vz = ease(body.vz, z);
  body.x += body.vx * seconds;
  body.y += body.vy * seconds;
  body.z += body.vz * seconds;
};

export function copyBody(from: Readonly<PlayerBody>, to: PlayerBody): void {
  to.x = from.x;
  to.y = from.y;
  to.z = from.z;
  to.vx = from.vx;
  to.vy = from.vy;
  to.vz = from.vz;
}
