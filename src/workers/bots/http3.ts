// As much of HTTP/3 (RFC 9114) and QPACK (RFC 9204) as it takes to ask for one WebTransport session.

const CONTROL_STREAM_TYPE = 0x00;
const HEADERS_FRAME = 0x01;
const SETTINGS_FRAME = 0x04;
/** Extended CONNECT, then datagrams and WebTransport, each by its present number and its draft's. */
const SETTINGS = [0x08, 0x33, 0xffd277, 0xc671706a, 0x2b603742];
/** No entry of a dynamic table is needed, and none may be used in the answer. */
const FIELDS_PREFIX = [0, 0];
/** Places in QPACK's static table. */
const Field = { authority: 0, path: 1, methodConnect: 15, schemeHttps: 23, status200: 25 } as const;
const INDEXED = 0xc0;
const NAMED_BY_INDEX = 0x50;
const LITERAL = 0x20;
const LONGEST_ANSWER_BYTES = 16_384;

export const CONTROL_STREAM = Uint8Array.of(
  CONTROL_STREAM_TYPE,
  ...frame(
    SETTINGS_FRAME,
    SETTINGS.flatMap((setting) => [...varint(setting), 1]),
  ),
);

export function connectRequest({ host, pathname, search }: URL): Uint8Array {
  const value = (text: string) => prefixed(0, 7, text);
  const literal = (name: string, text: string) => [...prefixed(LITERAL, 3, name), ...value(text)];
  return Uint8Array.from(
    frame(HEADERS_FRAME, [
      ...FIELDS_PREFIX,
      INDEXED | Field.methodConnect,
      INDEXED | Field.schemeHttps,
      ...[NAMED_BY_INDEX | Field.authority, ...value(host)],
      ...[NAMED_BY_INDEX | Field.path, ...value(pathname + search)],
      ...literal(":protocol", "webtransport"),
      ...literal("sec-webtransport-http3-draft02", "1"),
    ]),
  );
}

/** Whether the first headers on the stream give the status 200. Frames of other types are passed over. */
export async function isAccepted(answer: ReadableStream<Uint8Array>): Promise<boolean> {
  const reader = answer.getReader();
  const bytes: number[] = [];
  async function take(count: number): Promise<number[]> {
    while (bytes.length < count) {
      const { value } = await reader.read();
      if (value === undefined || count > LONGEST_ANSWER_BYTES) throw new Error("the answer is not HTTP/3");
      for (const byte of value) bytes.push(byte);
    }
    return bytes.splice(0, count);
  }
  async function takeVarint(): Promise<number> {
    const [first = 0] = await take(1);
    return (await take(2 ** (first >> 6) - 1)).reduce((sum, byte) => 256 * sum + byte, first & 0x3f);
  }

  for (;;) {
    const type = await takeVarint();
    const body = await take(await takeVarint());
    if (type === HEADERS_FRAME) return body[FIELDS_PREFIX.length] === (INDEXED | Field.status200);
  }
}

function frame(type: number, body: number[]): number[] {
  return [type, ...varint(body.length), ...body];
}

/** QUIC's: big-endian, in 1, 2, 4 or 8 bytes, as the top two bits say. */
function varint(value: number): number[] {
  const size = [2 ** 6, 2 ** 14, 2 ** 30, Infinity].findIndex((limit) => value < limit);
  const bytes = Array.from({ length: 2 ** size }, (_, at) => Math.floor(value / 256 ** at) % 256).reverse();
  bytes[0]! |= size << 6;
  return bytes;
}

/** QPACK's string: its length starts in the low `bits` of a byte that has these flags. */
function prefixed(flags: number, bits: number, text: string): number[] {
  const bytes = new TextEncoder().encode(text);
  const most = 2 ** bits - 1;
  if (bytes.length < most) return [flags | bytes.length, ...bytes];
  const length = [flags | most];
  let rest = bytes.length - most;
  for (; rest >= 0x80; rest >>= 7) length.push(0x80 | (rest & 0x7f));
  return [...length, rest, ...bytes];
}
