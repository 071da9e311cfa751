// The smallest ELF file that Skein and qemu both run: code, data and symbols, with no compiler.

export const [CODE, DATA] = [0x10000, 0x400000];
const PAGE = 4096;

/** `code` is instructions, each of 16 or 32 bits as its lowest two say. `functions` maps names to places in it. */
export function buildElf({ code, data = new Uint8Array(8), zeroed = 0, functions = {} }) {
  const sizes = code.map((bits) => ((bits & 3) === 3 ? 4 : 2));
  const offsetOf = (index) => sizes.slice(0, index).reduce((sum, size) => sum + size, 0);
  const codeBytes = offsetOf(code.length);
  const dataAt = PAGE * (1 + Math.ceil(codeBytes / PAGE));
  const names = new TextEncoder().encode(`\0${Object.keys(functions).join("\0")}\0`);
  const [symbolsAt, symbolBytes] = [dataAt + data.length, 24 * (1 + Object.keys(functions).length)];
  const [namesAt, sectionsAt] = [symbolsAt + symbolBytes, symbolsAt + symbolBytes + names.length];
  const bytes = new Uint8Array(sectionsAt + 4 * 64);

  let at = 0;
  const put = (size, ...values) => {
    for (const value of values)
      for (let byte = 0; byte < size; byte++)
        bytes[at++] = Number((BigInt(value) >> BigInt(8 * byte)) & 255n);
  };
  put(4, 0x464c457f, 0x010102, 0, 0);
  put(2, 2, 243, 1, 0);
  put(8, CODE, 64, sectionsAt);
  put(2, 5, 0, 64, 56, 2, 64, 4, 0);
  put(4, 1, 5);
  put(8, PAGE, CODE, CODE, codeBytes, codeBytes, PAGE);
  put(4, 1, 6);
  put(8, dataAt, DATA, DATA, data.length, data.length + zeroed, PAGE);

  at = PAGE;
  for (const [index, bits] of code.entries()) put(sizes[index], bits);
  bytes.set(data, dataAt);
  at = symbolsAt + 24;
  let nameAt = 1;
  for (const [name, index] of Object.entries(functions)) {
    put(4, nameAt, 0x1_00_12);
    put(8, CODE + offsetOf(index), 0);
    nameAt += name.length + 1;
  }
  bytes.set(names, namesAt);
  at = sectionsAt + 64;
  for (const [type, flags, offset, size, link] of [
    [1, 6, PAGE, codeBytes, 0],
    [2, 0, symbolsAt, symbolBytes, 3],
    [3, 0, namesAt, names.length, 0],
  ]) {
    put(4, 0, type);
    put(8, flags, 0, offset, size, link, 1, 0);
  }
  return bytes;
}

const iType = (opcode, funct3) => (rd, rs1, value) =>
  opcode | (rd << 7) | (funct3 << 12) | (rs1 << 15) | (value << 20);
const sType = (opcode, funct3) => (rs2, rs1, offset) =>
  iType(opcode, funct3)(offset & 31, rs1, (offset & ~31) | rs2);

export const [addi, ld, fld, jalr, csrrw, csrrs] = [
  [0x13, 0],
  [0x03, 3],
  [0x07, 3],
  [0x67, 0],
  [0x73, 1],
  [0x73, 2],
].map((fields) => iType(...fields));
export const [sd, sw, fsd] = [sType(0x23, 3), sType(0x23, 2), sType(0x27, 3)];
export const sub = (rd, rs1, rs2) => iType(0x33, 0)(rd, rs1, 0x400 | rs2);
export const branch = (funct3, rs1, rs2, offset) =>
  sType(0x63, funct3)(rs2, rs1, ((offset >> 12) << 11) | (offset & 0x7fe) | ((offset >> 11) & 1));
export const li = (rd, value) => [0x37 | (rd << 7) | ((value + 0x800) & ~0xfff), addi(rd, rd, value & 0xfff)];
export const [ECALL, RET, STOP, SPIN] = [0x73, 0x8067, 0x7ff00073, 0x6f];
export const syscall = (number) => [addi(17, 0, number), ECALL];
