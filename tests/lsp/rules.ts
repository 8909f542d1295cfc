// What version 3.17 of the protocol demands of an answer, whatever the text.
import assert from "node:assert/strict";
import type * as lsp from "vscode-languageclient";

const inOrder = (a: lsp.Position, b: lsp.Position) => (a.line - b.line || a.character - b.character) <= 0;
const holds = (outer: lsp.Range, inner: lsp.Range) =>
  inOrder(outer.start, inner.start) && inOrder(inner.end, outer.end);
const onOneLine = ({ start, end }: lsp.Range) => start.line === end.line;

const apart = (edits: lsp.TextEdit[]) =>
  edits.every((a, place) =>
    edits.slice(0, place).every((b) => inOrder(a.range.end, b.range.start) || inOrder(b.range.end, a.range.start)),
  );
const allApart = (edit?: lsp.WorkspaceEdit) => Object.values(edit?.changes ?? {}).every(apart);

const namedWithin = (items: lsp.DocumentSymbol[]): boolean =>
  items.every((item) => item.name.trim() && holds(item.range, item.selectionRange) && namedWithin(item.children ?? []));

const widens = (inner: lsp.Range, outer?: lsp.SelectionRange): boolean =>
  !outer || (holds(outer.range, inner) && widens(outer.range, outer.parent));

/** Each token is five numbers: lines on, columns on, length, type and modifiers. */
const tokensApart = ({ data }: lsp.SemanticTokens) =>
  data.every((value, place) => {
    if (place % 5 !== 1 || place === 1 || data[place - 1] !== 0) return value < 2 ** 31;
    return value >= (data[place - 4] ?? 0);
  });

const rules: Record<string, (answer: never, cursor: lsp.Range) => boolean> = {
  completion: ({ items }: lsp.CompletionList, cursor) =>
    items.map(({ textEdit }) => (textEdit as lsp.TextEdit).range).every((at) => onOneLine(at) && holds(at, cursor)),
  signatureHelp: ({ signatures }: lsp.SignatureHelp) => signatures.length > 0,
  documentSymbol: namedWithin,
  prepareCallHierarchy: namedWithin,
  prepareTypeHierarchy: namedWithin,
  selectionRange: ([first]: lsp.SelectionRange[], cursor) => !!first && widens(cursor, first),
  foldingRange: (folds: lsp.FoldingRange[]) => folds.every(({ startLine, endLine }) => startLine < endLine),
  codeLens: (lenses: lsp.CodeLens[]) => lenses.every(({ range }) => onOneLine(range)),
  "semanticTokens/full": tokensApart,
  formatting: apart,
  rename: allApart,
  codeAction: (actions: lsp.CodeAction[]) => actions.every(({ edit }) => allApart(edit)),
};

export function assertWellFormed(method: string, answer: unknown, position: lsp.Position): void {
  const rule = rules[method.replace("textDocument/", "")];
  if (rule && !rule(answer as never, { start: position, end: position }))
    assert.fail(`${method} at ${JSON.stringify(position)} gave ${JSON.stringify(answer)}`);
}
