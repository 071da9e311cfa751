import { newDecoder } from "./text.ts";

/** Turns a guest's writes into text. A letter may be split between two of them. */
export function textOutput(onText: (text: string, isError: boolean) => void) {
  const decoders: ReturnType<typeof newDecoder>[] = [];
  return (bytes: Uint8Array, descriptor: number): void => {
    decoders[descriptor] ??= newDecoder();
    onText(decoders[descriptor].decode(bytes, { stream: true }), descriptor === 2);
  };
}
