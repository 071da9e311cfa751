// ISO 8601 durations, as taskweft reads and writes them.

export interface Duration {
  text: string;
  /** With years of 365 days and months of 30. */
  milliseconds: number;
  /** The whole ones, which a calendar counts otherwise. */
  years: number;
  months: number;
}

export const DURATION_HINT = 'Write an ISO 8601 duration, such as "PT1M30S", "PT0.5S" or "P2D".';
export const NO_TIME: Duration = { text: "PT0S", milliseconds: 0, years: 0, months: 0 };

const DAY = 86_400;
/** In seconds, in the order of the pattern's groups. */
const UNITS = [7 * DAY, 365 * DAY, 30 * DAY, DAY, 3600, 60, 1];
const part = (unit: string) => `(?:(\\d+(?:\\.\\d+(?=.$))?)${unit})?`;
const PATTERN = new RegExp(
  `^P(?:${part("W")}|${part("Y")}${part("M")}${part("D")}(?:T(?!$)${part("H")}${part("M")}${part("S")})?)$`,
);
/** Ten thousand years. */
const LONGEST_MS = 10_000 * 365 * DAY * 1000;

/** Undefined if it is not a duration. */
export function parseDuration(text: string): Duration | undefined {
  const amounts = PATTERN.exec(text)?.slice(1);
  if (amounts === undefined) return undefined;
  let milliseconds = 0;
  const wholes = amounts.map((amount = "0", index) => {
    const [whole, fraction = ""] = amount.split(".");
    milliseconds += Number(whole + fraction.padEnd(3, "0").slice(0, 3)) * UNITS[index]!;
    return Number(whole);
  });
  return milliseconds > LONGEST_MS
    ? undefined
    : { text, milliseconds, years: wholes[1]!, months: wholes[2]! };
}

export function formatDuration(milliseconds: number): string {
  const hours = Math.floor(milliseconds / 3_600_000);
  const minutes = Math.floor(milliseconds / 60_000) % 60;
  const seconds = (milliseconds % 60_000) / 1000;
  const hasSeconds = seconds > 0 || milliseconds === 0;
  return `PT${hours > 0 ? `${hours}H` : ""}${minutes > 0 ? `${minutes}M` : ""}${hasSeconds ? `${seconds}S` : ""}`;
}

/** Moves `date` on by the duration's years and months, as taskweft does, and returns how long all of it lasts. */
export function followCalendar({ milliseconds, years, months }: Duration, date: Date): number {
  const before = date.getTime();
  for (const added of [12 * years, months]) {
    const day = date.getUTCDate();
    date.setUTCMonth(date.getUTCMonth() + added);
    // There is no such day in that month, so it ends on the last.
    if (date.getUTCDate() !== day) date.setUTCDate(0);
  }
  return milliseconds - (365 * years + 30 * months) * DAY * 1000 + date.getTime() - before;
}
