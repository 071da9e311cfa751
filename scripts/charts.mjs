// Draws the charts of docs/performance.md from its own tables: node scripts/charts.mjs
// A table is charted when an image follows it; its alt text names the columns, as "Title: A; B".

import { readFileSync, writeFileSync } from "node:fs";

const COLORS = ["#0aa5c8", "#8a94a6", "#e0873a", "#c8465a"];
const [WIDTH, LEFT, RIGHT, BAR, GAP, TOP] = [760, 250, 70, 15, 14, 58];

const page = readFileSync("docs/performance.md", "utf8");
for (const [, table, title, names, file] of page.matchAll(/((?:^\|.*\n)+)\n!\[(.+?): (.+?)\]\((.+?)\)/gm)) {
  const [head, , ...rows] = table
    .trim()
    .split("\n")
    .map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  const series = names.split("; ");
  const groups = rows.map((row) => ({
    label: row[0],
    values: series.map((name) => Number.parseFloat(row[head.indexOf(name)].replaceAll(/[,*]/g, ""))),
  }));
  writeFileSync(`docs/${file}`, barChart(title, series, groups));
}

/** Horizontal bars on a logarithmic axis, which starts at a power of ten. */
function barChart(title, series, groups) {
  const logs = groups.flatMap(({ values }) => values.filter((value) => value > 0).map(Math.log10));
  const [low, high] = [Math.floor(Math.min(...logs)), Math.max(...logs)];
  const xOf = (value) =>
    Math.round(LEFT + ((WIDTH - LEFT - RIGHT) * (Math.log10(value) - low)) / (high - low));
  const yOf = (group) => TOP + group * (series.length * BAR + GAP);
  const bottom = yOf(groups.length);
  const text = (x, y, words, more = "") => `<text x="${x}" y="${y}" ${more}>${words}</text>`;
  const box = (x, y, width, height, fill) =>
    `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

  const parts = [
    box(0, 0, WIDTH, bottom + 26, "#fff"),
    text(14, 22, `${title} (logarithmic)`, 'font-weight="600" font-size="14"'),
  ];
  for (let power = low; power <= high; power++) {
    const x = xOf(10 ** power);
    parts.push(
      box(x, TOP - 6, 1, bottom - TOP + 4, "#dde"),
      text(x, bottom + 14, (10 ** power).toLocaleString("en"), 'text-anchor="middle"'),
    );
  }
  for (const [index, name] of series.entries()) {
    parts.push(box(LEFT + 125 * index, 33, 10, 10, COLORS[index]), text(LEFT + 125 * index + 15, 42, name));
  }
  for (const [group, { label, values }] of groups.entries()) {
    parts.push(text(LEFT - 10, yOf(group) + (series.length * BAR) / 2 + 3, label, 'text-anchor="end"'));
    for (const [index, value] of values.entries()) {
      if (!(value > 0)) continue;
      const y = yOf(group) + index * BAR;
      parts.push(
        box(LEFT, y, xOf(value) - LEFT, BAR - 2, COLORS[index]),
        text(xOf(value) + 5, y + 11, value.toLocaleString("en")),
      );
    }
  }
  const style = 'font-family="system-ui, sans-serif" font-size="12" fill="#223"';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 26}" ${style}>\n<title>${title}</title>\n${parts.join("\n")}\n</svg>\n`;
}
