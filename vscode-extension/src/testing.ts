// Shows the `verify` blocks of the open models in the Testing view, and runs them with `muster test`.
import * as path from "node:path";
import * as vscode from "vscode";
import type { SourcePlace } from "./live";
import { muster } from "./program";
import type { Target } from "./protocol";

interface Outcome extends SourcePlace {
  title: string;
  status?: "ok" | "failed";
  seconds?: number;
  message?: string;
  failed_at?: SourcePlace;
}

function locationOf({ file, line, column }: SourcePlace): vscode.Location {
  return new vscode.Location(vscode.Uri.file(file), new vscode.Position(line - 1, column - 1));
}

async function musterTest(file: string, options: string[], token?: vscode.CancellationToken): Promise<Outcome[]> {
  const answers = (output: string) => output.startsWith("[");
  const { output } = await muster(["test", "--format=json", ...options, file], { answers, token });
  return JSON.parse(output) as Outcome[];
}

export class Testing implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("muster", "Muster");
  private readonly listeners = [
    vscode.workspace.onDidSaveTextDocument((document) => void this.discoverIn(document)),
    vscode.workspace.onDidOpenTextDocument((document) => void this.discoverIn(document)),
  ];

  constructor() {
    this.controller.createRunProfile("Verify", vscode.TestRunProfileKind.Run, (request, token) =>
      this.run(request, token),
    );
    this.controller.resolveHandler = async () => {
      for (const uri of await vscode.workspace.findFiles("**/*.muster", "**/node_modules/**")) await this.discover(uri);
    };
    for (const document of vscode.workspace.textDocuments) void this.discoverIn(document);
  }

  dispose(): void {
    for (const each of [this.controller, ...this.listeners]) each.dispose();
  }

  /** The block that starts on the target's line, or else all of the file's. */
  async verify(target?: Target): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Error("a model runs only in a folder that you trust");
    const uri = target ? vscode.Uri.parse(target.uri) : vscode.window.activeTextEditor?.document.uri;
    await vscode.workspace.saveAll(false);
    const model = uri && (await this.discover(uri));
    if (!model) throw new Error("open a saved model that has a `verify` block");
    const chosen = [...model.children].find(([, test]) => test.range?.start.line === target?.position?.line);
    await this.run(new vscode.TestRunRequest([chosen?.[1] ?? model]));
  }

  private async discoverIn(document: vscode.TextDocument): Promise<void> {
    if (document.languageId === "muster" && document.uri.scheme === "file") await this.discover(document.uri);
  }

  private async discover(uri: vscode.Uri): Promise<vscode.TestItem | undefined> {
    if (!vscode.workspace.isTrusted) return undefined;
    const found = await musterTest(uri.fsPath, ["--list"]).catch(() => []);
    if (found.length === 0) {
      this.controller.items.delete(uri.fsPath);
      return undefined;
    }
    const model =
      this.controller.items.get(uri.fsPath) ??
      this.controller.createTestItem(uri.fsPath, path.basename(uri.fsPath), uri);
    model.children.replace(
      [...new Map(found.map((each) => [each.title, each])).values()].map((each) => {
        const { uri: file, range } = locationOf(each);
        return Object.assign(this.controller.createTestItem(each.title, each.title, file), { range });
      }),
    );
    this.controller.items.add(model);
    return model;
  }

  private async run(request: vscode.TestRunRequest, token?: vscode.CancellationToken): Promise<void> {
    const run = this.controller.createTestRun(request);
    const items = request.include ?? [...this.controller.items].map(([, model]) => model);
    const tests = items.flatMap((item) => (item.parent ? [item] : [...item.children].map(([, test]) => test)));
    for (const test of tests.filter((each) => !request.exclude?.includes(each))) {
      if (token?.isCancellationRequested ?? run.token.isCancellationRequested) break;
      run.started(test);
      try {
        const outcomes = await musterTest(test.parent?.id ?? "", [`--only=${test.label}`], run.token);
        const failed = outcomes.find(({ status }) => status === "failed");
        const milliseconds = 1000 * outcomes.reduce((sum, { seconds = 0 }) => sum + seconds, 0);
        if (failed)
          run.failed(
            test,
            Object.assign(new vscode.TestMessage(failed.message ?? ""), {
              location: locationOf(failed.failed_at ?? failed),
            }),
            milliseconds,
          );
        else if (outcomes.length === 0) run.skipped(test);
        else run.passed(test, milliseconds);
      } catch (error) {
        run.errored(test, new vscode.TestMessage(error instanceof Error ? error.message : String(error)));
      }
    }
    run.end();
  }
}
