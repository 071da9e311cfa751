import { element } from "../../dom.ts";

export const DIM = "color:#8e9bb3";
export const ALARM = "#ff7a6b";
export const ONE_LINE = "overflow:hidden;white-space:nowrap;text-overflow:ellipsis";
export const ROWS =
  "display:grid;grid-template-columns:68px minmax(0,1fr) 132px;gap:5px 8px;align-items:center";

const PALETTE = ["#6cb6ff", "#7ee0a8", "#f2c572", "#c9a2ff", "#6fdde0", "#ff9ecb", "#b8d96b", "#ffab70"];
const colors = new Map<string, string>();

/** A name keeps its colour, and names that come together differ. */
export function colorOf(name: string): string {
  if (!colors.has(name)) colors.set(name, PALETTE[colors.size % PALETTE.length]!);
  return colors.get(name)!;
}

export function inMs(milliseconds: number): string {
  return `${milliseconds.toFixed(milliseconds < 1 ? 2 : milliseconds < 100 ? 1 : 0)} ms`;
}

/** A row of `ROWS` that names its columns. */
export function headings(...titles: (string | Node)[]): HTMLElement[] {
  return titles.map((title) => element("div", `${DIM};${ONE_LINE};margin-top:6px;font-size:10px`, title));
}

export function button(text: string, onClick: () => void): HTMLButtonElement {
  const style = "padding:2px 6px;border:1px solid #ffffff30;border-radius:4px;background:#ffffff12";
  const made = element("button", `all:revert;${style};color:inherit;font:inherit;cursor:pointer`, text);
  made.onclick = onClick;
  return made;
}
