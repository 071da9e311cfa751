import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function programFileName(command: string): string {
  return process.platform === "win32" && !command.endsWith(".exe") ? `${command}.exe` : command;
}

export function findOnPath(command: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, programFileName(command))).find(isProgram);
}
