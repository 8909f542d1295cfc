// The transport and the session: no message crashes or hangs the server.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import * as path from "node:path";
import { check, Editor, frame, muster, Peer, positionAt, randomSource, root, session } from "./client";
import { assertWellFormed } from "./rules";

const positional = [
  ...["completion", "hover", "signatureHelp", "definition", "references", "documentHighlight", "prepareRename"],
  ...["rename", "prepareCallHierarchy", "prepareTypeHierarchy", "codeAction", "inlayHint", "selectionRange"],
  ...["semanticTokens/range", "semanticTokens/full", "documentSymbol", "foldingRange", "documentLink", "codeLens"],
  "formatting",
].map((name) => `textDocument/${name}`);
const others = [
  ...[
    "callHierarchy/incomingCalls",
    "callHierarchy/outgoingCalls",
    "typeHierarchy/supertypes",
    "typeHierarchy/subtypes",
  ],
  ...["workspace/symbol", "muster/primitives", "muster/choices", "muster/outcomes", "muster/classForm"],
  "muster/editDiagram",
];

check("what was sent before the input ended is answered", async () => {
  const editor = new Editor();
  const answer = editor.ask<{ serverInfo: { name: string } }>("initialize", {});
  editor.output.end();
  assert.equal((await answer).serverInfo.name, "Muster");
  assert.equal(await editor.exited, 1);
});

session("bytes that are no request get an error, and the session goes on", "model A", async (editor) => {
  const cases: [Buffer, number][] = [
    [frame("{"), -32700],
    [frame(""), -32700],
    [frame("[".repeat(200_000) + "]".repeat(200_000)), -32700],
    [frame(Buffer.from([0xff, 0xfe, 0])), -32700],
    [Buffer.from("Content-Length: -1\r\n\r\n"), -32700],
    [Buffer.from("Content-Type: text\r\n\r\n"), -32700],
    [frame("[]"), -32600],
    [frame("17"), -32600],
    [frame('{"id": {}, "method": "shutdown"}'), -32600],
    [frame('{"id": "a", "method": 3}'), -32600],
  ];
  for (const [bytes, code] of cases) {
    editor.output.write(bytes);
    assert.equal((await editor.take("error", ({ error }) => !!error)).error?.code, code, bytes.toString().slice(0, 60));
  }
  for (const byte of frame('{"id": "slow", "method": "workspace/symbol", "params": {"query": "A"}}'))
    await new Promise((written) => editor.output.write(Buffer.of(byte), written));
  assert.equal(((await editor.take("answer", ({ id }) => id === "slow")).result as unknown[]).length, 1);
});

for (const [what, bytes] of [
  ["an absurd length", "Content-Length: 99999999999999\r\n\r\n"],
  ["a header without end", "x".repeat(20_000)],
] as const)
  check(`${what} ends the session with an error`, async () => {
    const editor = new Editor();
    editor.output.write(bytes);
    assert.equal((await editor.take("error", ({ error }) => !!error)).error?.code, -32700);
    assert.equal(await editor.exited, 1);
  });

session("every method answers parameters of any shape", "model A\nagent B { action c {} }", async (editor) => {
  const random = randomSource(7);
  const keys = ["textDocument", "position", "range", "item", "newName", "positions", "query", "gesture", "context"];
  const inner = ["uri", "line", "character", "start", "end", "verb", "selectionRange", "text", "version", "diagram"];
  const atoms = [
    null,
    true,
    -1,
    0,
    3,
    1e300,
    0.5,
    "",
    "\0",
    "file:///",
    "file:///%",
    editor.uri("main.muster"),
    "addNode",
  ];
  const value = (depth: number): unknown => {
    const choice = random(depth > 0 ? 5 : 1);
    if (choice <= 1) return atoms[random(atoms.length)];
    if (choice === 2) return [value(depth - 1)];
    return Object.fromEntries(inner.filter(() => random(2)).map((key) => [key, value(depth - 1)]));
  };
  const notifications = ["textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "$/cancelRequest"];
  for (let round = 0; round < 25; ++round)
    for (const method of [...positional, ...others, ...notifications, "workspace/didChangeWorkspaceFolders"]) {
      const fields = Object.fromEntries([...keys, "contentChanges", "event"].map((key) => [key, value(2)]));
      const params = round === 0 ? value(0) : { ...fields, ...(round % 2 ? editor.document() : {}) };
      if (notifications.includes(method)) editor.notify(method, params);
      else await editor.exchange(method, params);
    }
  editor.open("untitled:after", "agent Z { step { nothing } }");
  await editor.faults("untitled:after", "unknown-name");
});

for (const example of ["wolf_sheep/wolf_sheep", "predator_prey/predator_prey", "commuters/commuters"])
  session(`every feature copes with ${example} while it is being mangled`, {}, async (editor) => {
    const original = readFileSync(path.join(root, `examples/${example}.muster`), "utf8");
    const random = randomSource(original.length);
    const scraps = [
      "",
      "",
      "{",
      "}",
      "(",
      '"',
      ".",
      "<<",
      "-[",
      "->",
      " is ",
      " binds ",
      ":",
      "\n",
      "é😀",
      "node ",
      "=",
    ];
    editor.open("main.muster", original);
    for (let round = 0; round < 120; ++round) {
      if (round % 6 === 0) editor.replace("main.muster", editor.text("main.muster"), original);
      const text = editor.text("main.muster").replace(/😀/g, "__");
      const start = random(text.length);
      const end = random(20) === 0 ? text.length : Math.min(text.length, start + random(12));
      const scrap = scraps[random(scraps.length)] ?? "";
      editor.edit("main.muster", { start: positionAt(text, start), end: positionAt(text, end) }, scrap);
      const position = positionAt(editor.text("main.muster"), start + scrap.length);
      const range = { start: position, end: position };
      const item = { name: /agent (\w+)/.exec(text)?.[1] ?? "", uri: editor.uri("main.muster"), selectionRange: range };
      const params = { ...editor.document(), position, positions: [position], range, item, newName: "x", query: "a" };
      for (const method of [...positional, ...others]) {
        const { error, result } = await editor.exchange(method, params);
        if (result) assertWellFormed(method, result, position);
        const mayRefuse = /rename|muster\//i.test(method);
        assert(!error || mayRefuse, `${method} in round ${round}: ${error?.message ?? ""}`);
      }
    }
  });

session("half a surrogate pair, or a byte that is not UTF-8, does not lose the document", {}, async (editor) => {
  editor.open("main.muster", 'const a = ["\ud83d", wrong]');
  assert.equal((await editor.faults("main.muster", "unknown-name"))[0]?.range.start.character, 16);
  const textDocument = { uri: "untitled:latin", languageId: "muster", text: "// ñ\nconst a = wrong" };
  editor.output.write(
    frame(Buffer.from(JSON.stringify({ method: "textDocument/didOpen", params: { textDocument } }), "latin1")),
  );
  await editor.take("diagnostics", (message) =>
    /untitled:latin.*wrong|wrong.*untitled:latin/.test(JSON.stringify(message)),
  );
});

/** Clang works on this for as long as it is allowed to. */
const stallingHeader = `constexpr long spin(long n) { long sum = 0; for (long i = 0; i < 90000; ++i) sum += i ^ n; return sum; }
template <long N, int Depth> struct Tree { static constexpr long value = spin(N) % 2 + Tree<2 * N, Depth - 1>::value + Tree<2 * N + 1, Depth - 1>::value; };
template <long N> struct Tree<N, 0> { static constexpr long value = 0; };
long total = Tree<1, 30>::value;`;

session(
  "while Clang is busy, typing is checked and a waiting request can be cancelled",
  { "main.muster": 'model A\nuse "slow.hpp"\nconst a: int = 1', "slow.hpp": stallingHeader },
  async (editor) => {
    editor.send({
      id: "waits",
      method: "textDocument/definition",
      params: { ...editor.document(), position: { line: 2, character: 6 } },
    });
    await editor.ask("textDocument/documentSymbol", editor.document());
    editor.notify("$/cancelRequest", { id: "waits" });
    assert.equal((await editor.take("answer", ({ id }) => id === "waits")).error?.code, -32800);
    editor.replace("main.muster", "= 1", "= true");
    await editor.faults("main.muster", "type-mismatch");
    const finished = editor.inbox.filter(
      ({ method, params }) => method === "muster/checked" && JSON.stringify(params).includes("false"),
    );
    assert.deepEqual(finished, []);
  },
);

check("a port serves only a client that knows the secret", async () => {
  assert.equal(spawnSync(muster, ["lsp", "--port", "0"], { env: { ...process.env, MUSTER_LSP_SECRET: "" } }).status, 2);
  const server = spawn(muster, ["lsp", "--port", "0"], { env: { ...process.env, MUSTER_LSP_SECRET: "open sesame" } });
  const port = Number(String(await once(server.stdout, "data")));
  const call = () => {
    const socket = connect(port, "127.0.0.1");
    return Object.assign(new Peer(socket, socket), { socket });
  };
  try {
    call(); // One that stays silent keeps nobody else out.
    for (const [method, secret] of [
      ["initialize", undefined],
      ["initialize", "open"],
      ["shutdown", "open sesame"],
    ] as const) {
      const stranger = call();
      const gone = once(stranger.socket, "close");
      assert.match(
        (await stranger.exchange(method, { initializationOptions: { secret } })).error?.message ?? "",
        /secret/,
      );
      await gone;
    }
    for (let visit = 0; visit < 2; ++visit) {
      const friend = call();
      await friend.ask("initialize", { initializationOptions: { secret: "open sesame" } });
      friend.notify("textDocument/didOpen", { textDocument: { uri: "untitled:a", version: 1, text: "const a = b" } });
      await friend.take("diagnostics", (message) => JSON.stringify(message).includes("unknown-name"));
      friend.socket.destroy();
    }
  } finally {
    server.kill();
  }
});
