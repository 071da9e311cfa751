import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { startSkein, temporaryFolder } from "../node/support/processes.ts";

export function startLoad(args, env = {}) {
  const running = startSkein(["load", "--json", ...args], { env });
  async function finished() {
    const code = await running.exited;
    if (running.output.lines.length !== 1) throw new Error(`No report: ${running.output.stderr}`);
    return { code, report: JSON.parse(running.output.lines[0]) };
  }
  return { ...running, finished };
}

export function load(...args) {
  return startLoad(args).finished();
}

export function scenarioFile(source) {
  return join(temporaryFolder({ "scenario.ts": source }), "scenario.ts");
}

/** The ids of its children, of theirs, and so on, whose command lines match. */
export function descendantsOf(pid, pattern = /./) {
  const table = execFileSync("ps", ["-ww", "-eo", "pid=,ppid=,args="], { encoding: "utf8" });
  const rows = Array.from(table.matchAll(/^ *(\d+) +(\d+) (.*)/gm), ([, id, parent, args]) => ({
    id: +id,
    parent: +parent,
    args,
  }));
  const below = (id) => rows.filter(({ parent }) => parent === id).flatMap((row) => [row, ...below(row.id)]);
  return below(pid)
    .filter(({ args }) => pattern.test(args))
    .map(({ id }) => id);
}
