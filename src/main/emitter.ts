type Listener<Value> = (value: Value) => void;

/** Typed events whose dispatch allocates nothing, unlike `EventTarget`'s. */
export class Emitter<Events> {
  // Each list is replaced, never changed, so a listener may unsubscribe while it is being called.
  private listeners: { [Name in keyof Events]?: readonly Listener<Events[Name]>[] } = {};

  /** Returns a function that removes the listener. */
  on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void {
    this.listeners[name] = [...(this.listeners[name] ?? []), listener];
    return () => {
      this.listeners[name] = this.listeners[name]?.filter((other) => other !== listener);
    };
  }

  protected emit<Name extends keyof Events>(name: Name, value: Events[Name]): void {
    const listeners = this.listeners[name];
    if (listeners === undefined) return;
    for (let i = 0; i < listeners.length; i++) {
      try {
        listeners[i]!(value);
      } catch (error) {
        // One listener's fault must not cost the others their turn, nor the page its frame.
        reportError(error);
      }
    }
  }

  protected hasListeners(name: keyof Events): boolean {
    return (this.listeners[name]?.length ?? 0) > 0;
  }

  protected removeListeners(): void {
    this.listeners = {};
  }
}
