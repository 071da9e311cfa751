/** The codes of docs/packed.md, written from that alone: plain bits, and unsigned and signed Exp-Golomb of order `k`. */
export function readBits(bytes) {
  let bits = Array.from(bytes, (byte) => byte.toString(2).padStart(8, "0")).join("");
  const raw = (count) => {
    const value = Number.parseInt(bits.slice(0, count), 2);
    bits = bits.slice(count);
    return value;
  };
  const u = (k) => raw(2 * bits.indexOf("1") + k + 1) - 2 ** k;
  const s = (k, folded = u(k)) => (folded % 2 ? -(folded + 1) / 2 : folded / 2);
  return { raw, u, s };
}
