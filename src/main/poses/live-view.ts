/** Makes `view` read and write `keys` on `source`. */
export function forward(view: object, source: object, keys: readonly string[]): void {
  const properties = source as Record<string, unknown>;
  for (const key of keys) {
    Object.defineProperty(view, key, {
      enumerable: Object.getOwnPropertyDescriptor(source, key)?.enumerable,
      configurable: true,
      get: () => properties[key],
      set: (value) => {
        properties[key] = value;
      },
    });
  }
}
