// The list of public names. Each line of its file is an owner, a colon, and the names that it has.

export const NAMES_FILE = "test/fixtures/public-names.txt";

/** Keys and string values that a declaration spells out in place. */
const SPELLED = /"[^"]+"|(?<=[{;] (?:readonly )?)[\w$]+(?=\??[:(])/g;

/** Every name as `owner: name`, from `readSurface()` and commander's commands. */
export function listNames({ entries, helpers, files }, commands) {
  const described = [...entries.flatMap(({ items }) => items.filter(({ code }) => code)), ...helpers];
  const owned = (owner, names) => names.map((name) => `${owner}: ${name}`);
  const within = ({ code }) => code.replace(/Omit<[^>]*>/g, "").match(SPELLED) ?? [];
  const membersOf = (item) =>
    (item.members ?? []).flatMap((member) => [
      member.name,
      ...(member.name === "on" ? [] : within(member)).map((name) => `${member.name}.${name}`),
    ]);
  return new Set([
    ...owned("files", files),
    ...entries.flatMap(({ name, items }) => [
      ...owned(
        name,
        items.filter(({ isValue }) => isValue).map(({ name }) => name),
      ),
      ...owned(
        `${name} types`,
        items.filter(({ isValue }) => !isValue).map(({ name }) => name),
      ),
    ]),
    ...described.flatMap((item) =>
      owned(item.name, [...within(item), ...membersOf(item), ...(item.inherited ?? [])]),
    ),
    ...owned(
      "skein",
      commands.map((command) => command.name()),
    ),
    ...commands.flatMap((command) =>
      owned(
        `skein ${command.name()}`,
        command.options.flatMap(({ short, long }) => [short, long].filter(Boolean)),
      ),
    ),
  ]);
}

export function formatNames(names) {
  const lines = new Map();
  for (const [owner, name] of [...names].map((both) => both.split(": ")))
    lines.set(owner, [...(lines.get(owner) ?? []), name]);
  return [...lines].map(([owner, own]) => `${owner}: ${own.sort().join(" ")}\n`).join("");
}

export function parseNames(text) {
  const lines = text.split("\n").filter(Boolean);
  const pairs = lines.map((line) => line.split(": "));
  return new Set(pairs.flatMap(([owner, own]) => own.split(" ").map((name) => `${owner}: ${name}`)));
}

export const missingFrom = (names, wanted) => [...wanted].filter((name) => !names.has(name));
