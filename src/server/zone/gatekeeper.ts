import { createHash, timingSafeEqual } from "node:crypto";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import type { RefusalCode } from "../../shared/wire/packed/packets.ts";

/** Gives the name of the user whose token this is, or nothing to turn the client away. */
export type Authenticate = (token: string) => string | null | undefined | Promise<string | null | undefined>;

export type Verdict = { user: string | null } | { refusal: RefusalCode; reason: string };

export interface GatekeeperSettings {
  token?: string;
  authenticate?: Authenticate;
  onWarning: (warning: SkeinError) => void;
}

const ANSWER_MS = 5000;
const WRONG: Verdict = { refusal: "bad-token", reason: "the token is wrong" };

/** Judges clients by their tokens. */
export class Gatekeeper {
  private isFailing = false;

  constructor(private readonly settings: GatekeeperSettings) {}

  judge(given: string | null): Verdict | Promise<Verdict> {
    const { token, authenticate } = this.settings;
    if (token === undefined && authenticate === undefined) return { user: null };
    if (given === null) return { refusal: "bad-token", reason: "it needs a token, and none was given" };
    if (authenticate) return this.ask(authenticate, given);
    return timingSafeEqual(digest(given), digest(token!)) ? { user: null } : WRONG;
  }

  private async ask(authenticate: Authenticate, token: string): Promise<Verdict> {
    let timer: NodeJS.Timeout | undefined;
    const tooLate = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${ANSWER_MS / 1000} s`)), ANSWER_MS).unref();
    });
    try {
      const user: unknown = await Promise.race([authenticate(token), tooLate]);
      if (user && typeof user !== "string") throw new Error("its answer is neither a name nor nothing");
      this.isFailing = false;
      return user ? { user: user as string } : WRONG;
    } catch (cause) {
      // Once for each spell of failures, which clients could otherwise repeat at will.
      if (!this.isFailing) this.settings.onWarning(hookFailed(cause));
      this.isFailing = true;
      return { refusal: "connection-refused", reason: "its token could not be checked" };
    } finally {
      clearTimeout(timer);
    }
  }
}

function hookFailed(cause: unknown): SkeinError {
  const problem = `authenticate() failed (${messageOf(cause)}), and the client was turned away.`;
  const fix = "Return the user's name for a good token, and nothing for a bad one.";
  return new SkeinError("bad-source", problem, fix, { cause });
}

/** Of equal length whatever the text, as a comparison in constant time needs. */
function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
