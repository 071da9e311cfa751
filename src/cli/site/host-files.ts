import { ISOLATION_HEADERS } from "../../server/http/static-server.ts";

const headers = Object.entries(ISOLATION_HEADERS);
const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** What makes common static hosts send the isolation headers. Each host ignores the others' files. */
export const HOST_FILES: ReadonlyMap<string, string> = new Map([
  // Netlify and Cloudflare Pages
  ["_headers", `/*\n${headers.map(([name, value]) => `  ${name}: ${value}\n`).join("")}`],
  [
    "vercel.json",
    asJson({ headers: [{ source: "/(.*)", headers: headers.map(([key, value]) => ({ key, value })) }] }),
  ],
  // Azure Static Web Apps
  ["staticwebapp.config.json", asJson({ globalHeaders: ISOLATION_HEADERS })],
  [
    ".htaccess",
    `<IfModule mod_headers.c>\n${headers.map(([name, value]) => `  Header set ${name} "${value}"\n`).join("")}</IfModule>\n`,
  ],
]);
