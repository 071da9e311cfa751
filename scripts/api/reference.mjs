// Writes the API reference as Markdown: a page for each feature, and their index.

export const REFERENCE_FOLDER = "docs/api";
const NOTICE = "<!-- `npm run api` writes this page from the source's types and comments. -->";
const HELPERS_PAGE = "helpers.md";

/** The text of each page, by its file's name. */
export function writeReference({ entries, helpers }) {
  const pages = new Map([["README.md", index(entries)]]);
  for (const file of new Set(entries.map(({ name }) => pageOf(name)))) {
    const own = entries.filter(({ name }) => pageOf(name) === file);
    pages.set(
      file,
      page(
        own[0].name,
        own.flatMap((entry, i) => section(entry, i > 0)),
      ),
    );
  }
  const about =
    "Signatures name these, but no entry point exports them. Their shapes are promised, and their names are not.";
  return pages.set(HELPERS_PAGE, page("Helper types", [about, ...types(helpers)]));
}

const pageOf = (entry) => `${entry.split("/")[1] ?? "runtime"}.md`;
const linkTo = (entry) => `[\`${entry}\`](${pageOf(entry)}#${entry.replaceAll("/", "")})`;
const page = (title, blocks) => `${[NOTICE, `# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
const listed = (items) => items.map(({ name }) => `\`${name}\``).join(", ");

function index(entries) {
  const rows = entries.map(({ name, items }) => [
    linkTo(name),
    listed(items.filter(({ isValue }) => isValue)) || "Types only",
  ]);
  return page("API reference", [
    `All that Skein exports. [Conventions](../conventions.md) has what the features share, and what is promised. A few [helper types](${HELPERS_PAGE}) have no export.`,
    table(["Entry point", "Exports"], rows),
  ]);
}

function section({ name, items }, needsHeading) {
  const own = items.filter(({ home }) => home === name);
  const values = own.filter(({ isValue, members }) => isValue && !members);
  const homes = new Set(items.map(({ home }) => home).filter((home) => home !== name));
  return [
    needsHeading && `## ${name}`,
    described("Export", values),
    ...[...homes].map(
      (other) => `Also ${listed(items.filter(({ home }) => home === other))}, as in ${linkTo(other)}.`,
    ),
    ...types(own.filter((item) => !values.includes(item))),
  ];
}

function types(items) {
  const shapes = items.filter(({ members }) => members);
  return [
    described(
      "Type",
      items.filter(({ members }) => !members),
    ),
    ...shapes.flatMap(({ name, code, doc, isValue, members }) => [
      `### ${name}`,
      [(isValue || code !== name) && `\`${isValue ? "class " : ""}${code}\`.`, doc].filter(Boolean).join(" "),
      members.some(({ doc }) => doc)
        ? described("Member", members)
        : members.map(({ code }) => `\`${code}\``).join(", "),
    ]),
  ];
}

function described(heading, items) {
  const rows = items.map(({ code, doc }) => [`\`${code}\``, doc]);
  return rows.length > 0 && table([heading, "Meaning"], rows);
}

function table(headings, rows) {
  const line = (cells) =>
    `|${cells.map((cell) => ` ${cell.replaceAll("|", "\\|")} `.replace(/^ {2}$/, " ")).join("|")}|`;
  return [headings, headings.map(() => "---"), ...rows].map(line).join("\n");
}
