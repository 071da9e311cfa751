// The pose channel under a racing writer and reader, for far longer than the test runs it.

import { importSource } from "../scripts/import-source.mjs";

export default async function ({ quick }) {
  const { stressChannel } = await importSource("test/support/stress/run.js");
  const start = performance.now();
  const { faults, ...totals } = await stressChannel({ records: quick ? 1e7 : 1e8, seed: 1000 });
  const seconds = (performance.now() - start) / 1000;
  const failed = Object.values(faults).some((count) => count > 0);
  return { rows: [{ name: "stress", ...totals, ...faults, seconds }], ratios: {}, failed };
}
