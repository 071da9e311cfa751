import { type CallResult, packError } from "../../../shared/worker-contract.ts";

/** An error keeps its code on the way to the command. */
export function resultOf(work: () => Promise<unknown>): Promise<CallResult> {
  return work().then(
    (value) => ({ value }),
    (thrown) => ({ error: packError(thrown) }),
  );
}
