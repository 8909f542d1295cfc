// The diagram beside the text. It follows the cursor, and turns each gesture into an ordinary edit of the document.
import * as vscode from "vscode";
import type { Debugger } from "./debugger";
import {
  applyChanges,
  applyChangesIn,
  canJoinIn,
  type Changes,
  loadPage,
  modelEditor,
  modelUri,
  rangeOf,
  showLocation,
  showText,
} from "./editors";
import type { Traffic } from "./live";
import { sentence } from "./messages";
import type { FromDiagram, Gesture, Picture, Position, Target, ToDiagram } from "./protocol";
import type { Server } from "./server";

const plain = ({ line, character }: Position): Position => ({ line, character });

export class DiagramPanel {
  private panel?: vscode.WebviewPanel;
  /** The diagram of that name, or the one at the position when there is none. */
  private wanted: { uri: string; position?: Position; diagram?: string } = { uri: "" };
  private shown?: Picture;
  private select?: string;
  /** A place that the diagram itself opened, which it does not follow. */
  private opened?: vscode.Range;
  private openedUri?: string;
  private traffic?: Traffic;
  private stale = false;
  /** The file of each gesture, as a class diagram changes kinds in whichever file declares them. */
  private history = { undo: [] as string[], redo: [] as string[] };
  /** Gestures and requests for pictures take turns, so each works on the result of the one before. */
  private turn: Promise<void> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly debugging: Debugger,
    private readonly context: vscode.ExtensionContext,
  ) {
    context.subscriptions.push(
      server.onChecked(() => this.refresh()),
      debugging.onChange((stoppedIn) => {
        if (stoppedIn) this.wanted = stoppedIn;
        if (stoppedIn) this.refresh();
        else this.inTurn(() => this.showDebugging());
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.languageId === "muster") this.refresh();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        if (kind === vscode.TextEditorSelectionChangeKind.Command && debugging.isActive) return;
        if (kind !== undefined) this.follow(textEditor);
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        const uri = editor?.document.uri.toString();
        const known = [this.wanted.uri, this.shown?.uri, this.openedUri].map((other) => vscode.Uri.parse(other ?? ""));
        if (editor && !debugging.isActive && !known.some((other) => other.toString() === uri)) this.follow(editor);
      }),
    );
  }

  show(target?: Target): void {
    const editor = modelEditor();
    const uri = target?.uri ?? modelUri()?.toString();
    if (!uri) throw new Error("open a model first");
    const position = target?.position ?? editor?.selection.active;
    this.wanted = { uri, position: position && plain(position) };
    if (this.panel) {
      this.panel.reveal(undefined, true);
      this.refresh();
      return;
    }
    this.panel = vscode.window.createWebviewPanel(
      "muster.diagram",
      "Diagram",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { retainContextWhenHidden: true },
    );
    this.panel.onDidDispose(() => (this.panel = undefined));
    this.panel.webview.onDidReceiveMessage((message: FromDiagram) => this.inTurn(() => this.obey(message)));
    loadPage(this.panel.webview, this.context.extensionUri, "diagram");
  }

  /** The counts are by place in the saved text, so they are left out while it has unsaved edits. */
  showTraffic(traffic = this.traffic): void {
    this.traffic = traffic;
    const uri = vscode.Uri.parse(this.shown?.uri ?? "").toString();
    const edited = vscode.workspace.textDocuments.some((text) => text.isDirty && text.uri.toString() === uri);
    this.post({ type: "traffic", traffic: edited ? undefined : traffic });
  }

  private async showDebugging(): Promise<void> {
    if (this.panel && this.shown) this.post({ type: "debugging", ...(await this.debugging.marksOn(this.shown)) });
  }

  private follow({ document, selection }: vscode.TextEditor): void {
    if (document.languageId !== "muster" || this.opened?.isEqual(selection)) return;
    if (!["file", "untitled"].includes(document.uri.scheme)) return;
    this.opened = this.openedUri = undefined;
    this.wanted = { uri: document.uri.toString(), position: plain(selection.active) };
    this.refresh();
  }

  private inTurn(work: () => Promise<void>): void {
    this.turn = this.turn
      .then(work)
      .catch((error: unknown) => this.post({ type: "problem", message: sentence(error) }));
  }

  private refresh(): void {
    if (!this.panel || this.stale) return;
    this.stale = true;
    this.inTurn(async () => {
      this.stale = false;
      const wanted = this.wanted;
      const { uri, ...place } = wanted;
      const answer = await this.server.ask<Omit<Picture, "diagrams">>("diagram", {
        textDocument: { uri },
        position: { line: 0, character: 0 },
        ...place,
      });
      if (wanted !== this.wanted) return;
      const picture = { diagrams: [...new Set([...(this.shown?.diagrams ?? []), answer.name])], ...answer };
      wanted.diagram = picture.name;
      if (picture.uri !== this.shown?.uri) this.history = { undo: [], redo: [] };
      this.shown = picture;
      if (this.panel) this.panel.title = picture.name;
      this.post({ type: "picture", picture, select: this.select });
      this.select = undefined;
      this.showTraffic();
      await this.showDebugging();
    });
  }

  private post(message: ToDiagram): void {
    void this.panel?.webview.postMessage(message);
  }

  private ask<Answer>(method: string, params: object): Promise<Answer> {
    return this.server.ask(method, { textDocument: { uri: this.shown?.uri }, diagram: this.shown?.name, ...params });
  }

  private async obey(message: FromDiagram): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.refresh();
      case "show":
        this.wanted = { ...this.wanted, diagram: message.diagram };
        return this.refresh();
      case "open":
        this.opened = rangeOf(message.location.range);
        this.openedUri = message.location.uri;
        return showLocation(message.location);
      case "ask":
        return this.post({ type: "answer", id: message.id, answer: await this.ask(message.question, message.params) });
      case "breakpoint":
        return this.debugging.toggleBreakpoint(message.part);
      case "gesture":
        return this.edit([message.gesture]);
      case "form": {
        const answer = await this.edit(message.gestures).then(() => null, sentence);
        return this.post({ type: "answer", id: message.id, answer });
      }
      case "run":
        return void vscode.commands.executeCommand("muster.run");
      case "export":
        return this.export();
      case "undo":
      case "redo":
        return this.retrace(message.type);
    }
  }

  private async retrace(way: "undo" | "redo"): Promise<void> {
    if (!this.shown) return;
    const uri = this.history[way].pop() ?? this.shown.uri;
    this.history[way === "undo" ? "redo" : "undo"].push(uri);
    this.openedUri = uri;
    await showText(uri);
    await vscode.commands.executeCommand(way);
    this.panel?.reveal();
  }

  private async edit(gestures: Gesture[]): Promise<void> {
    if (!this.shown) return;
    const editor = await showText(this.shown.uri, { preserveFocus: true });
    for (const gesture of gestures) {
      const version = editor.document.version;
      const change = await this.ask<{ edit: Changes; name: string }>("editDiagram", { gesture });
      const stops = { undoStopBefore: gesture === gestures[0], undoStopAfter: gesture === gestures.at(-1) };
      const apply = () =>
        gestures.length > 1 ? applyChangesIn(editor, change.edit, stops) : applyChanges(change.edit);
      if (editor.document.version !== version || !(await apply()))
        throw new Error("the text changed meanwhile, so nothing was done");
      const [uri = editor.document.uri.toString()] = Object.keys(change.edit.changes);
      const joined = gesture !== gestures[0] && canJoinIn(editor, change.edit);
      if (!joined) this.history = { undo: [...this.history.undo, uri], redo: [] };
      if (["addActivity", "addMachine", "renameDiagram"].includes(gesture.verb))
        this.wanted = { ...this.wanted, diagram: change.name };
      else if (gesture.verb === "deleteDiagram") this.wanted = { ...this.wanted, diagram: "classes" };
      else this.select = change.name || undefined;
      this.refresh();
    }
  }

  private async export(): Promise<void> {
    if (!this.shown) return;
    const beside = vscode.Uri.parse(this.shown.uri);
    const target = await vscode.window.showSaveDialog({
      defaultUri: beside.scheme === "file" ? vscode.Uri.joinPath(beside, "..", `${this.shown.name}.svg`) : undefined,
      filters: { Pictures: ["svg", "png", "pdf", "dot"] },
    });
    if (target) await this.ask("exportDiagram", { target: target.toString() });
  }
}
