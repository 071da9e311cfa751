import { createRequire } from "node:module";
import { SkeinError } from "../../shared/errors.ts";
import { findOnPath, isProgram, programFileName } from "../programs.ts";

const DENO_FLAGS = ["--quiet", "--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-prompt"];
/** The arguments before a script that may use the network, QUIC included, and nothing else. */
export const DENO_RUN = ["run", ...DENO_FLAGS, "--unstable-net", "--allow-net"];
export const DENO_ENV = { DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1", NO_COLOR: "1" };

/** `SKEIN_DENO`, else the binary of the optional `deno` package, else a `deno` on the PATH. */
export function findDeno(): string {
  const chosen = process.env.SKEIN_DENO;
  if (chosen) {
    const path = isProgram(chosen) ? chosen : findOnPath(chosen);
    if (path) return path;
    throw new SkeinError(
      "no-deno",
      `WebTransport needs Deno, and SKEIN_DENO is "${chosen}", which is not a program.`,
      "Set it to the path of Deno, or unset it.",
    );
  }
  const path = packagedDeno() ?? findOnPath("deno");
  if (path) return path;
  throw new SkeinError(
    "no-deno",
    "WebTransport needs Deno, which is not installed.",
    "Run `npm install --include=optional`, or set SKEIN_DENO to the path of Deno.",
  );
}

/** The platform's own package, because `deno` copies the binary only if its install script may run. */
function packagedDeno(): string | undefined {
  const target = `${process.platform}-${process.arch}${process.platform === "linux" ? "-glibc" : ""}`;
  try {
    const denoManifest = createRequire(import.meta.url).resolve("deno/package.json");
    return createRequire(denoManifest).resolve(`@deno/${target}/${programFileName("deno")}`);
  } catch {
    return undefined;
  }
}
