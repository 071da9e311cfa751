import { unescape as unescapePercents } from "node:querystring";

// Comments are matched too, so that a script inside one is passed over.
const COMMENT_OR_SCRIPT = /<!--[\s\S]*?-->|<script\b(?:"[^"]*"|'[^']*'|[^'">])*>[\s\S]*?<\/script\s*>/gi;
const MODULE_TYPE = /^<script\b[^>]*\stype\s*=\s*["']?module\b/i;
const SOURCE = /^<script\b[^>]*?\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/i;
const REMOTE = /^([a-z][a-z\d+.-]*:|\/\/)/i;

/** Replaces each `<script type="module" src>` element that names a local file. */
export function replaceModuleScripts(html: string, replace: (path: string) => string): string {
  return html.replace(COMMENT_OR_SCRIPT, (element) => {
    const source = MODULE_TYPE.test(element) && SOURCE.exec(element)?.slice(1).find(Boolean);
    return source && !REMOTE.test(source) ? replace(pathOfUrl(source)) : element;
  });
}

export function moduleScript(url: string): string {
  return `<script type="module" src="${url}"></script>`;
}

/** Adds to the end of the body. */
export function appendToBody(html: string, addition: string): string {
  const end = html.search(/<\/body\s*>(?![\s\S]*<\/body)/i);
  return end < 0 ? html + addition : html.slice(0, end) + addition + html.slice(end);
}

function pathOfUrl(url: string): string {
  return unescapePercents(url.replace(/[?#].*/, ""));
}
