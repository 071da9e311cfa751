// Capitals of 5 x 7 dots, so that a picture needs no font installed. Each row is one digit in base 32.

export const GLYPH = { width: 5, height: 7 } as const;

const ROWS = new Map(
  `Aehhvhhh Buhhuhhu Cehggghe Duhhhhhu Evgguggv Fvgguggg Gehgnhhe Hhhhvhhh Ie44444e J72222ic Khikokih Lggggggv
   Mhrllhhh Nhpljhhh Oehhhhhe Puhhuggg Qehhhlid Ruhhukih Sfgge11u Tv444444 Uhhhhhhe Vhhhhha4 Whhhllrh Xhha4ahh
   Yhha4444 Zv1248gv 0ehjlphe 14c4444e 2eh1248v 3u11e11u 426aiv22 5vgu11he 668guhhe 7v124888 8ehhehhe 9ehhf12c
   .00000cc ,0000c48 -000e000 _000000v :0cc0cc0 /11248gg +044v440 (2488842 )8422248 ?eh12404`
    .split(/\s+/)
    .map((glyph) => [glyph[0]!, [...glyph.slice(1)].map((digit) => Number.parseInt(digit, 32))]),
);

export function hasDot(character: string, column: number, row: number): boolean {
  if (character === " ") return false;
  const rows = ROWS.get(character.normalize("NFD")[0]!.toUpperCase()) ?? ROWS.get("?")!;
  return ((rows[row]! >> (GLYPH.width - 1 - column)) & 1) === 1;
}
