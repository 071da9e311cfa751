import { handOver, installAndBuild } from "./prepare.mjs";

installAndBuild();
await handOver("bench/run.mjs", process.argv.slice(2));
