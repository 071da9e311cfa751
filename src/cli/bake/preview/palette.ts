import type { Colour, Shader } from "./picture.ts";

export const BACKGROUND: Colour = [15, 19, 27];
export const PANEL: Colour = [23, 29, 40];
export const LEVEL: Colour = [92, 101, 118];
export const TEXT: Colour = [226, 232, 240];
export const FAINT_TEXT: Colour = [134, 146, 166];
export const LINK: Colour = [255, 214, 80];

const GROUND: Colour = [58, 166, 160];
const OPEN: Colour = [170, 245, 140];
const CLOSED: Colour = [255, 96, 96];
const AREAS: Colour[] = [
  [74, 118, 226],
  [196, 140, 78],
  [168, 112, 214],
  [222, 124, 168],
  [140, 160, 72],
  [120, 196, 240],
  [206, 196, 170],
];
const STRIPE_PIXELS = 4;

export const areaColour = (area: number): Colour => (area === 0 ? GROUND : AREAS[(area - 1) % AREAS.length]!);

export const groupColour = (isOpen: boolean): Colour => (isOpen ? OPEN : CLOSED);

export function striped(under: Shader, stripe: Colour): Shader {
  return (x, y, height) => (Math.floor((x + y) / STRIPE_PIXELS) % 2 === 0 ? stripe : under(x, y, height));
}
