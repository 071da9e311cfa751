import { AsyncLocalStorage } from "node:async_hooks";
import { spawn } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { aroundEach, onTestFinished, type TestContext, vi } from "vitest";
import { findDeno } from "../../../src/server/gateway/find-deno.ts";

export const REPOSITORY = fileURLToPath(new URL("../../../", import.meta.url));

type Cleanup = () => void | Promise<void>;

const runningTest = new AsyncLocalStorage<TestContext>();
aroundEach((run, context) => runningTest.run(context, run));

/** `onTestFinished`, which by itself cannot tell concurrent tests apart. */
export function afterTest(cleanup: Cleanup): void {
  (runningTest.getStore()?.onTestFinished ?? onTestFinished)(cleanup);
}

/** Waits for `check` to stop throwing. The limit is generous, because it only matters when a test fails. */
export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 40_000, interval: 20 });
}

/** A folder with the given files, removed after the test. */
export function temporaryFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "skein-"));
  afterTest(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** Starts a program that is killed after the test, or when `atEnd` says. */
export function startProgram(
  program: string,
  args: string[],
  { cwd = REPOSITORY, env = {}, atEnd = afterTest } = {},
) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  const output = { lines: [] as string[], stderr: "" };
  createInterface({ input: child.stdout }).on("line", (line) => output.lines.push(line));
  child.stderr.on("data", (text) => {
    output.stderr += text;
  });
  const exited = new Promise<number | null>((resolve) => child.on("close", resolve));
  atEnd(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  return { child, output, exited };
}

export function startSkein(args: string[], options = {}) {
  const running = startProgram(process.execPath, [join(REPOSITORY, "dist/cli.js"), ...args], options);
  const ready = () =>
    eventually(() => {
      if (running.output.lines.length === 0) throw new Error(`Not ready: ${running.output.stderr}`);
      return JSON.parse(running.output.lines[0]!);
    });
  return { ...running, ready };
}

export async function runSkein(args: string[], options = {}) {
  const { output, exited } = startSkein(args, options);
  return { code: await exited, stdout: output.lines.join("\n"), stderr: output.stderr };
}

/** A value for SKEIN_DENO that runs the real Deno and notes each process's id. */
export function traceableDeno() {
  const folder = temporaryFolder();
  const [path, log] = [join(folder, "deno"), join(folder, "pids")];
  writeFileSync(path, `#!/bin/sh\necho $$ >> "${log}"\nexec "${findDeno()}" "$@"\n`);
  chmodSync(path, 0o755);
  return { path, pids: () => readFileSync(log, "utf8").trim().split("\n").map(Number) };
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container, an orphan that has ended may never be reaped.
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
