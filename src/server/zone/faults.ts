import { messageOf, SkeinError } from "../../shared/errors.ts";

/** Reports each kind of fault in a source once. Until `survive` is called, a fault is thrown instead. */
export class Faults {
  private readonly reported = new Set<string>();
  private onFault = (error: SkeinError): void => {
    throw error;
  };

  survive(onFault: (error: SkeinError) => void): void {
    this.onFault = onFault;
  }

  report(kind: string, explain: () => SkeinError): void {
    if (this.reported.has(kind)) return;
    this.reported.add(kind);
    this.onFault(explain());
  }

  /** Runs the source's own code, which `call` names. False if it threw. */
  guard(call: string, action: () => void): boolean {
    try {
      action();
      return true;
    } catch (cause) {
      this.report(call, () => sourceThrew(call, cause));
      return false;
    }
  }
}

export function sourceThrew(call: string, cause: unknown): SkeinError {
  const problem = `The source's ${call} threw "${messageOf(cause)}".`;
  return new SkeinError("bad-source", problem, "Correct the source; this error's cause has the stack.", {
    cause,
  });
}
