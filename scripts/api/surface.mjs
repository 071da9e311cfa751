// Reads the public API from the type declarations that ship, with TypeScript's own checker.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { SyntaxKind } from "typescript/ast";
import { API, ModuleKind, SignatureKind, SymbolFlags, TypeFormatFlags } from "typescript/sync";

const pathOf = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));

const HIDING = [SyntaxKind.PrivateKeyword, SyntaxKind.ProtectedKeyword];
const SHAPES = [SyntaxKind.ClassDeclaration, SyntaxKind.InterfaceDeclaration];
const WHOLE = TypeFormatFlags.NoTruncation | TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
const COMMENT = /\/\*\*[\s\S]*?\*\//g;

/**
 * The `entries` with their `items`, the `helpers` that those name but nothing exports, and the plain `files`.
 * An item or a member is `{ name, doc, code }`. An item also has `isValue`, perhaps `members` and the names of those `inherited`, and a `home`: the
 * first entry point to export it. Each other has only its name, `isValue` and `home`.
 */
export function readSurface() {
  const manifest = JSON.parse(readFileSync(pathOf("package.json"), "utf8"));
  const all = Object.entries(manifest.exports).map(([path, { types }]) => ({
    name: manifest.name + path.slice(1),
    file: types && pathOf(types),
  }));
  const typed = all.filter(({ file }) => file);
  const api = new API({ cwd: pathOf("") });
  try {
    const options = { module: ModuleKind.NodeNext, strict: true, types: ["node"] };
    const roots = typed.map(({ file }) => file);
    const reader = new Reader(api.createProgram(roots, options).getProject().checker);
    const entries = typed.map((entry) => reader.list(entry)).map((entry) => reader.describe(entry));
    const files = all.filter(({ file }) => !file).map(({ name }) => name);
    return { entries, helpers: reader.helpers(), files };
  } finally {
    api.close();
  }
}

class Reader {
  /** Both by a symbol's id. */
  homes = new Map();
  unexported = new Map();

  constructor(checker) {
    this.checker = checker;
  }

  list({ name, file }) {
    const aliases = this.checker.getExportsOfModule(this.checker.getSymbolOfSourceFile(file));
    const exported = aliases.map((alias) => {
      const symbol = this.resolve(alias);
      if (!this.homes.has(symbol.id)) this.homes.set(symbol.id, name);
      return { name: alias.name, isValue: isValue(alias, symbol), home: this.homes.get(symbol.id), symbol };
    });
    return { name, exported: exported.sort(byName) };
  }

  describe({ name, exported }) {
    const items = exported.map(({ symbol, ...item }) =>
      item.home === name ? this.item(item, symbol) : item,
    );
    return { name, items };
  }

  helpers() {
    const items = [];
    // Describing one may name more, which this loop then meets.
    for (const symbol of this.unexported.values()) items.push(this.item({ name: symbol.name }, symbol));
    return items.sort(byName);
  }

  item(known, symbol) {
    const nodes = declarationsOf(symbol);
    const [node] = nodes;
    const item = { ...known, doc: docOf(node) };
    if (SHAPES.includes(node.kind) || this.picksMembers(node))
      return { ...item, ...this.shape(item, symbol, node) };
    if (node.kind === SyntaxKind.VariableDeclaration)
      return { ...item, code: this.typed(item.name, symbol, node) };
    if (node.kind === SyntaxKind.TypeAliasDeclaration && mentions(node, SyntaxKind.TypeQuery)) {
      const type = this.checker.getDeclaredTypeOfSymbol(symbol);
      const text = this.checker.typeToString(type, undefined, WHOLE | TypeFormatFlags.InTypeAlias);
      return { ...item, code: tidy(`${item.name} = ${text}`) };
    }
    return { ...item, code: nodes.map((overload) => this.written(overload)).join("; ") };
  }

  /** Whether it is an alias for some or all of an interface's members, as `Pick<Row, "x">` is. */
  picksMembers({ kind, type }) {
    if (kind !== SyntaxKind.TypeAliasDeclaration || !type.typeName) return false;
    if (/^(Readonly<)?(Pick|Omit)</.test(type.getText())) return true;
    return SHAPES.includes(declarationsOf(this.symbolAt(type.typeName))[0].kind);
  }

  /** A base that is not exported is no part of the API, so its members are shown as the heir's own. */
  shape({ name, isValue }, symbol, node) {
    const bases = [...(node.heritageClauses ?? [])]
      .filter(({ token }) => token === SyntaxKind.ExtendsKeyword)
      .flatMap(({ types }) => [...types])
      .filter((base) => this.isKnown(this.symbolAt(base.expression ?? base.typeName)));
    const inherited = bases.flatMap((base) => this.propertiesOf(this.checker.getTypeAtLocation(base)));
    const ours = inherited.filter((property) =>
      declarationsOf(property).some((own) => isOurs(own) && !isHidden(own)),
    );
    const members = this.propertiesOf(this.checker.getDeclaredTypeOfSymbol(symbol))
      .map((property) => ({ property, nodes: declarationsOf(property) }))
      .filter(({ nodes: [own] }) => own === undefined || (isOurs(own) && !isHidden(own)))
      .filter(
        ({ property, nodes: [own] }) =>
          own?.parent === node || !inherited.some(({ name }) => name === property.name),
      )
      .map(({ property, nodes }) => this.member(property, nodes, node))
      // The `on` of a feed that has no events.
      .filter(({ code }) => !code.includes("extends never"));
    const makers = (isValue ? [...node.members].filter(isMaker) : []).map((maker) => ({
      name: maker.name?.text ?? "constructor",
      doc: docOf(maker),
      code: this.written(maker),
    }));
    const listed = (nodes) => [...nodes].map((one) => this.written(one)).join(", ");
    const parameters = node.typeParameters ? `<${listed(node.typeParameters)}>` : "";
    const heritage = bases.length > 0 ? ` extends ${listed(bases)}` : "";
    return {
      code: name + parameters + heritage,
      members: [...makers, ...members],
      inherited: ours.map(({ name }) => name),
    };
  }

  member(property, nodes, owner) {
    const [node] = nodes;
    const { name } = property;
    if (node === undefined) return { name, doc: "", code: this.typed(name, property) };
    const member = { name, doc: docOf(node) };
    const isGetter = node.kind === SyntaxKind.GetAccessor;
    const isReadonly = this.checker.isReadonlySymbol(property);
    const prefix = isReadonly ? "readonly " : "";
    // As they are written, these would name the type parameters of a base, or the place of a type.
    const isGeneric =
      node.parent !== owner && node.parent.typeParameters?.some(({ name }) => names(node, name.text));
    if (isGeneric || node.type?.kind === SyntaxKind.IndexedAccessType) {
      const code = this.typed(name, property, undefined, prefix);
      this.noteHelpers(node, code);
      return { ...member, code };
    }
    if (isGetter) return { ...member, code: `${prefix}${name}: ${this.written(node.type)}` };
    const code = nodes.map((overload) => this.written(overload)).join("; ");
    return { ...member, code: node.parameters || code.startsWith(prefix) ? code : prefix + code };
  }

  /** A value as the checker sees it. */
  typed(name, symbol, node, prefix = "") {
    const { checker } = this;
    const type = checker.getTypeOfSymbol(symbol);
    const [signature] = checker.getSignaturesOfType(type, SignatureKind.Call);
    if (signature) return tidy(name + checker.signatureToString(signature, undefined, WHOLE));
    if (node && !mentions(node, SyntaxKind.TypeQuery)) return this.written(node);
    if (!node) return tidy(`${prefix}${name}: ${checker.typeToString(type, undefined, WHOLE)}`);
    const members = this.propertiesOf(type).map((property) => this.typed(property.name, property));
    return `${name}: { ${members.join("; ")} }`;
  }

  /** A declaration as it is written. */
  written(node) {
    this.noteHelpers(node);
    return tidy(node.getText());
  }

  noteHelpers(node, code = node.getText()) {
    const name = node.typeName ?? node.exprName ?? node.qualifier;
    const symbol = name && this.symbolAt(name);
    const isType = symbol && !(symbol.flags & SymbolFlags.TypeParameter);
    if (
      isType &&
      code.includes(symbol.name) &&
      !this.homes.has(symbol.id) &&
      isOurs(declarationsOf(symbol)[0])
    )
      this.unexported.set(symbol.id, symbol);
    node.forEachChild((child) => this.noteHelpers(child, code));
  }

  /** Whether a reader can look it up: an export of Skein's, or another library's class or interface. */
  isKnown(symbol) {
    const [node] = declarationsOf(symbol);
    return this.homes.has(symbol.id) || (!isOurs(node) && node.kind !== SyntaxKind.TypeAliasDeclaration);
  }

  propertiesOf(type) {
    return this.checker.getPropertiesOfType(type);
  }

  symbolAt(name) {
    return this.resolve(this.checker.getSymbolAtLocation(name));
  }

  resolve(symbol) {
    return symbol?.flags & SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }
}

const byName = (a, b) => (a.name < b.name ? -1 : 1);
const declarationsOf = (symbol) => symbol.declarations.map((handle) => handle.resolve());
const isOurs = (node) => node?.getSourceFile().fileName.includes("/dist/types/") ?? false;
const has = (node, modifiers) => node.modifiers?.some(({ kind }) => modifiers.includes(kind)) ?? false;
const isHidden = (node) => has(node, HIDING) || node.name?.kind === SyntaxKind.PrivateIdentifier;
const isMaker = (node) =>
  !isHidden(node) && (node.kind === SyntaxKind.Constructor || has(node, [SyntaxKind.StaticKeyword]));
const mentions = (node, kind) => node.kind === kind || node.forEachChild((child) => mentions(child, kind));
const names = (node, word) => new RegExp(`\\b${word}\\b`).test(node.getText());

/** A class that is exported with `type` cannot be constructed by users. */
function isValue(alias, symbol) {
  const [node] = declarationsOf(alias);
  return Boolean(symbol.flags & SymbolFlags.Value) && !node.isTypeOnly && !node.parent?.parent?.isTypeOnly;
}

function docOf(node) {
  const statement = node.kind === SyntaxKind.VariableDeclaration ? node.parent.parent : node;
  const before = statement.getFullText().slice(0, statement.getLeadingTriviaWidth());
  const comment = before.match(COMMENT)?.at(-1) ?? "";
  return comment
    .slice(3, -2)
    .replace(/\s*\n\s*\*?\s*(- )?/g, " ")
    .trim();
}

/** One line, without what tells a reader nothing. */
function tidy(code) {
  return code
    .replace(COMMENT, "")
    .replace(/\s+/g, " ")
    .replace(/^(export |declare |function |type )+|;$|import\("[^"]+"\)\./g, "")
    .replace(/; }/g, " }")
    .replace(/\{ [\w, ]+ \}(\??:)/g, "options$1")
    .replace(/ \| undefined(?=[;)]| }|$)/g, (union, at, whole) =>
      whole.slice(0, at).includes("?:") ? "" : union,
    );
}
