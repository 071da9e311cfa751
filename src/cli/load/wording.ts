import { count } from "../../shared/wording.ts";
import type { Counts } from "./plan.ts";

export function crowdOf({ tabs, bots }: Counts): string {
  const parts = [tabs > 0 && count(tabs, "tab"), bots > 0 && count(bots, "bot")].filter(Boolean);
  return parts.join(" and ") || "no players";
}

/** To three significant figures, but never fewer than its whole part has. */
export function figure(value: number): string {
  return value.toLocaleString(
    "en",
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}

/** Text from a page or a server must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}

/** Reports get passed around, and an address in a message may hold a token or a password. */
export function withoutSecrets(text: string): string {
  return text.replace(/\b((?:ws|http)s?:\/\/)(?:[^\s/@]*@)?([^\s?#]*)(?:[?#][^\s"')]*)?/gi, "$1$2");
}
