import { handOver, installAndBuild } from "./prepare.mjs";

installAndBuild();
await handOver("dist/cli.js", ["dev", ...process.argv.slice(2)]);
