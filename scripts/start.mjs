import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { handOver, installAndBuild } from "./prepare.mjs";

installAndBuild();
// A page's folder may hold a server of its own, as examples/stream does. It ends with the page's.
const server = resolve(process.argv[2] ?? "examples/swarm", "server.mjs");
if (existsSync(server)) await import(pathToFileURL(server));
await handOver("dist/cli.js", ["dev", "--gallery", ...process.argv.slice(2)]);
