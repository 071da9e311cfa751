// Tells this machine's own pages from another site's.

import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname as machineName } from "node:os";
import { hostnameOf } from "./messages.ts";

const LOOPBACK_NAME = /(^|\.)localhost$|^127(\.\d+){3}$|^\[::1\]$/;

/** False for a name that another site could have pointed at this machine to read from it. */
function isOwnHost(request: IncomingMessage, listeningHost: string): boolean {
  const name = hostnameOf(request);
  if (!name) return false;
  if (isIP(name.replace(/^\[|\]$/g, "")) || LOOPBACK_NAME.test(name)) return true;
  return [listeningHost, machineName(), `${machineName()}.local`].some((own) => own.toLowerCase() === name);
}

/** True unless a browser says that the request comes from a page of another origin. */
export function isSameOrigin(request: IncomingMessage): boolean {
  const { origin, host } = request.headers;
  return origin === undefined || URL.parse(origin)?.host === host;
}

/** Why to turn a request away, if it may be another site's. A page on any port of this machine is no such site. */
export function refusalOfStranger(request: IncomingMessage, listeningHost: string): string | undefined {
  if (!isOwnHost(request, listeningHost))
    return "That host name is not this server's. Use localhost or an IP address.";
  const { origin } = request.headers;
  if (origin === undefined) return undefined;
  const name = URL.parse(origin)?.hostname ?? "";
  const isOwn = LOOPBACK_NAME.test(name) || name === hostnameOf(request);
  return isOwn ? undefined : "This server is for development, and answers only this machine's own pages.";
}
