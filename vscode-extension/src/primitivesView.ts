// The Primitives view: the model's C++ classes, their annotated members, and where each is used.
import * as vscode from "vscode";
import { rangeOf } from "./editors";
import type { Location, PrimitiveClass } from "./protocol";
import type { Server } from "./server";

const icons: Record<string, string> = {
  attribute: "symbol-field",
  action: "symbol-method",
  test: "symbol-boolean",
  function: "symbol-function",
};

class Item extends vscode.TreeItem {
  constructor(
    label: string,
    icon: string,
    location: Location | null,
    readonly children: Item[] = [],
  ) {
    super(label, children.length > 0 ? vscode.TreeItemCollapsibleState.Collapsed : undefined);
    this.iconPath = new vscode.ThemeIcon(icon);
    if (!location) return;
    const place = [vscode.Uri.parse(location.uri), { selection: rangeOf(location.range) }];
    this.command = { title: "Open", command: "vscode.open", arguments: place };
  }
}

function classItem(entry: PrimitiveClass): Item {
  const members = entry.members.map(({ name, role, doc, location, uses }) => {
    const places = uses.map((use) => new Item(use.name, "references", use.location));
    const count = uses.length === 1 ? "1 use" : `${uses.length || "no"} uses`;
    const item = new Item(name, icons[role] ?? "symbol-misc", location, places);
    return Object.assign(item, { description: `${role}, ${count}`, tooltip: doc });
  });
  const item = new Item(entry.name, "symbol-class", entry.location, members);
  return Object.assign(item, { tooltip: entry.doc, collapsibleState: vscode.TreeItemCollapsibleState.Expanded });
}

export class PrimitivesView implements vscode.TreeDataProvider<Item> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  private classes: PrimitiveClass[] = [];
  private uri?: string;
  readonly onDidChangeTreeData = this.changed.event;

  constructor(
    private readonly server: Server,
    context: vscode.ExtensionContext,
  ) {
    context.subscriptions.push(
      server.onChecked(() => void this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => void this.refresh()),
    );
  }

  getTreeItem(item: Item): Item {
    return item;
  }

  getChildren(item?: Item): Item[] {
    return item?.children ?? this.classes.map(classItem);
  }

  private async refresh(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (document && ["muster", "cpp"].includes(document.languageId)) this.uri = document.uri.toString();
    const uri = this.uri;
    if (!uri) return;
    const classes = await this.server
      .ask<PrimitiveClass[] | null>("primitives", { textDocument: { uri } })
      .catch(() => null);
    if (!classes || uri !== this.uri || JSON.stringify(classes) === JSON.stringify(this.classes)) return;
    this.classes = classes;
    this.changed.fire(undefined);
  }
}
