/** Calls that await an answer from another process, by the number that both carry. */
export class Calls {
  private readonly pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private nextId = 1;
  private failure: Error | undefined;

  make<Value>(send: (id: number) => void): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      const id = this.nextId++;
      this.pending.set(id, { resolve: resolve as (value: unknown) => void, reject });
      send(id);
    });
  }

  settle(id: number, value: unknown, error: string | undefined): void {
    const call = this.pending.get(id);
    this.pending.delete(id);
    if (error === undefined) call?.resolve(value);
    else call?.reject(new Error(error));
  }

  /** Rejects those that are pending, and all later ones. */
  end(reason: string): void {
    this.failure ??= new Error(reason);
    for (const { reject } of this.pending.values()) reject(this.failure);
    this.pending.clear();
  }
}
