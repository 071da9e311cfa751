export function meanAndP99(samples: ArrayLike<number>): { mean: number; p99: number } {
  const sorted = Float64Array.from(samples).sort();
  const sum = sorted.reduce((total, sample) => total + sample, 0);
  return { mean: sum / Math.max(1, sorted.length), p99: sorted[Math.ceil(0.99 * sorted.length) - 1] ?? 0 };
}
