// Every host has it, but no library of types that this folder may use declares it.
declare const TextDecoder: new () => { decode(bytes: Uint8Array, options: { stream: true }): string };

/** Turns a guest's writes into text. A letter may be split between two of them. */
export function textOutput(onText: (text: string, isError: boolean) => void) {
  const decoders: InstanceType<typeof TextDecoder>[] = [];
  return (bytes: Uint8Array, descriptor: number): void => {
    decoders[descriptor] ??= new TextDecoder();
    onText(decoders[descriptor].decode(bytes, { stream: true }), descriptor === 2);
  };
}
