// Input past each limit, and jobs of any size, for `test/node/limits.test.js` and `bench/limits.mjs`.
//
// A refusal has `sizes`, just past its limit and far past it, and the `outcome` to expect. A job has its `usual` size.
// Both have `prepare(size, atEnd)`, which builds the input and returns what is measured. Tests skip what `isHeavy`.

export const AREAS = {
  files: () => import("./files.js"),
  baking: () => import("./baking.js"),
  models: () => import("./models.js"),
  games: () => import("./games.js"),
  scripts: () => import("./scripts.js"),
  network: () => import("./network.js"),
  tools: () => import("./tools.js"),
};
