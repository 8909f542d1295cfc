// The server against version 3.17 of the protocol: its lifecycle, and what a client declares that it can do.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import type * as lsp from "vscode-languageclient";
import { check, Editor, type Message, session } from "./client";
import { assertWellFormed } from "./rules";

async function editorThatCan(capabilities: lsp.ClientCapabilities, text: string): Promise<Editor> {
  const editor = new Editor();
  editor.write("main.muster", text);
  await editor.ask("initialize", { capabilities });
  editor.open("main.muster");
  return editor;
}

check("a request before `initialize` is refused, and so is one after `shutdown`", async () => {
  const editor = new Editor();
  assert.equal((await editor.exchange("textDocument/hover", {})).error?.code, -32002);
  await editor.initialize();
  assert.equal((await editor.exchange("initialize", {})).error?.code, -32600);
  assert.equal((await editor.exchange("no/such", {})).error?.code, -32601);
  await editor.ask("shutdown");
  assert.equal((await editor.exchange("textDocument/hover", {})).error?.code, -32600);
  editor.notify("exit");
  assert.equal(await editor.exited, 0);
});

check("a client that declares no capabilities gets only what the first protocol had", async () => {
  const editor = new Editor();
  editor.write(
    "main.muster",
    "enum Mood { calm }\n/// A *note*.\nconst one = 1\nconst one = 2\nconst two = o‸ne + tow\n",
  );
  editor.open("main.muster"); // Too early, so it is dropped without a word.
  const { capabilities } = await editor.ask<lsp.InitializeResult>("initialize", { capabilities: {} });
  assert.deepEqual([capabilities.renameProvider, capabilities.codeActionProvider, editor.inbox], [true, undefined, []]);
  editor.open("main.muster");
  const [duplicate, unknown] = await editor.faults("main.muster", "duplicate-name", "unknown-name");
  assert(duplicate && !duplicate.relatedInformation);
  const symbols = await editor.at<lsp.SymbolInformation[]>("documentSymbol");
  assert(symbols.some(({ name, containerName }) => name === "calm" && containerName === "Mood"));
  const { items } = await editor.at<lsp.CompletionList>("completion");
  assert.equal(items.find(({ label }) => label === "one")?.documentation, "A *note*.");
  assert([...symbols, ...items].every(({ kind = 0 }) => kind <= 18));
  assert.equal(typeof (await editor.at<lsp.Hover>("hover")).contents, "string");
  const actions = (only: string[]) => editor.at<unknown[]>("codeAction", { range: unknown?.range, context: { only } });
  assert.deepEqual([(await actions(["quickfix"])).length > 0, await actions(["source"])], [true, []]);
  await editor.shutDown();
});

session("a request that is sent as a notification does nothing, nor the other way round", "‸", async (editor) => {
  editor.notify("shutdown");
  editor.notify("muster/diagram", editor.document());
  assert.equal((await editor.exchange("textDocument/didClose", editor.document())).error?.code, -32601);
  assert.equal((await editor.exchange("$/cancelRequest", { id: 1 })).error?.code, -32601);
  await editor.at("muster/diagram");
  assert.deepEqual(
    editor.inbox.filter(({ method }) => !method),
    [],
  );
});

check("the server ends with the process that started it, though its input stays open", async () => {
  const [editor, parent] = [new Editor(), spawn("cat")];
  await editor.ask("initialize", { processId: parent.pid });
  parent.kill();
  assert.equal(await editor.exited, 1);
});

session("a message in another encoding than UTF-8 is refused", {}, async (editor) => {
  const body = '{"id": "a", "method": "workspace/symbol", "params": {"query": ""}}';
  const codes = [];
  for (const charset of ["latin1", "UTF-8", "utf8"]) {
    const type = `Content-Type: application/vscode-jsonrpc; charset=${charset}`;
    editor.output.write(`${type}\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
    codes.push((await editor.take("answer", ({ method }) => !method)).error?.code);
  }
  assert.deepEqual(codes, [-32700, undefined, undefined]);
});

session("a byte-order mark takes a column in a client's text, and none on disk", {}, async (editor) => {
  editor.write("used.muster", "\ufeffconst one = 1");
  editor.write("main.muster", '\ufeffconst a = o‸ne + twoo\nuse "used.muster"');
  editor.open("main.muster");
  editor.replace("main.muster", "+ two", "+ t");
  const [fault] = await editor.faults("main.muster", "unknown-name");
  assert.deepEqual([fault?.range.start.character, fault?.range.end.character], [17, 19]);
  assert.equal((await editor.at<lsp.Location[]>("definition"))[0]?.range.start.character, 6);
});

session("a file of another host is not taken for the one of that path here", "const a = 1", async (editor) => {
  const symbols = (host: string) =>
    editor.exchange("textDocument/documentSymbol", {
      textDocument: { uri: editor.uri("main.muster").replace("//", `//${host}`) },
    });
  assert.deepEqual([!!(await symbols("localhost")).result, !!(await symbols("elsewhere")).result], [true, false]);
});

check("edits name the version of each text, for a client that takes versions", async () => {
  const editor = await editorThatCan(
    {
      workspace: { workspaceEdit: { documentChanges: true } },
      textDocument: { codeAction: { isPreferredSupport: true } },
    },
    'use "used.muster"\nconst a = o‸ne + onne',
  );
  editor.write("used.muster", "const one = 1");
  editor.notify("textDocument/didSave", editor.document());
  editor.replace("main.muster", "const a", "const b");
  const versionsIn = (edit?: lsp.WorkspaceEdit) =>
    (edit?.documentChanges as lsp.TextDocumentEdit[]).map(({ textDocument }) => textDocument.version);
  assert.deepEqual(versionsIn(await editor.at("rename", { newName: "unit" })), [2, null]);
  const [fault] = await editor.faults("main.muster", "unknown-name");
  const [fix] = await editor.at<lsp.CodeAction[]>("codeAction", { range: fault?.range });
  assert.deepEqual([versionsIn(fix?.edit), fix?.isPreferred], [[2], true]);
  await editor.shutDown();
});

check("of the formats that a client takes, it gets the one that it lists first", async () => {
  const textDocument: lsp.TextDocumentClientCapabilities = { hover: { contentFormat: ["plaintext", "markdown"] } };
  const editor = await editorThatCan({ textDocument }, "const ‸a = 1");
  assert.equal(((await editor.at<lsp.Hover>("hover")).contents as lsp.MarkupContent).kind, "plaintext");
  await editor.shutDown();
});

check("signature help places each parameter by offsets, for a client that takes those", async () => {
  const signatureInformation = { parameterInformation: { labelOffsetSupport: true } };
  const editor = await editorThatCan(
    { textDocument: { signatureHelp: { signatureInformation } } },
    "function é(max: real, x: real): real = x\nconst a = é(1, ‸2)",
  );
  const { signatures } = await editor.at<lsp.SignatureHelp>("signatureHelp");
  assert.deepEqual(signatures[0]?.parameters, [{ label: [11, 20] }, { label: [22, 29] }]);
  await editor.shutDown();
});

session("no symbol has a blank name", 'verify " " {}\nenum Mood { calm, 3 }', async (editor) => {
  assertWellFormed("documentSymbol", await editor.at("documentSymbol"), { line: 0, character: 0 });
});

session("a picture that a newer one overtakes is not called cancelled by the client", "model A", async (editor) => {
  const ask = (diagram: string) => editor.exchange("muster/diagram", { ...editor.document(), diagram });
  const [first, second] = await Promise.all([ask("classes"), ask("schedule")]);
  assert([undefined, -32802].includes(first.error?.code) && second.result);
});

check("hints are refreshed when another file changes, and not for typing in the only open one", async () => {
  const editor = new Editor();
  editor.write("part.muster", "const one = 1");
  editor.write("main.muster", 'model A\nuse "part.muster"\nconst two = one');
  await editor.ask("initialize", { capabilities: { workspace: { inlayHint: { refreshSupport: true } } } });
  const isRefresh = ({ method }: Message) => method === "workspace/inlayHint/refresh";
  editor.open("main.muster");
  await editor.faults("main.muster");
  editor.replace("main.muster", "= one", "= ono");
  await editor.faults("main.muster", "unknown-name");
  await editor.at("documentSymbol");
  assert(!editor.inbox.some(isRefresh));
  editor.write("part.muster", "const ono = 1.5");
  await editor.take("refresh", isRefresh);
  await editor.shutDown();
});
