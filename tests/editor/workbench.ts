// A real VS Code with the packaged extension: code-server on loopback, in a headless Chromium.
// Nothing here sleeps. Each step waits for what it expects to see.
import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { muster, root, temporaryFolder } from "../lsp/client";

const patience = 60_000;
const settings = {
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Light Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "workbench.editor.useModal": "off",
  "workbench.reduceMotion": "on",
  "window.commandCenter": false,
  "window.title": "Muster",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "files.autoSave": "off",
  "breadcrumbs.enabled": false,
  "editor.stickyScroll.enabled": false,
  "explorer.autoReveal": false,
  "editor.minimap.enabled": false,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 13,
  "editor.quickSuggestions": { other: "off" },
};

export function writeSettings(folder: string, values: object): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "settings.json"), JSON.stringify(values));
}

/** Tries until `attempt` no longer throws. */
export async function eventually<Result>(attempt: () => Promise<Result> | Result): Promise<Result> {
  for (const deadline = Date.now() + patience; ; await pause(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class Workbench {
  private server?: ChildProcess;
  private browser?: Browser;
  private readonly state = temporaryFolder();
  readonly folder = path.join(temporaryFolder(), "models");
  page!: Page;

  async start({ program = muster, trusted = false } = {}): Promise<void> {
    const prefix = process.env.CODE_SERVER;
    assert(prefix, "set CODE_SERVER to the folder in which code-server is installed, as ./dev test does");
    const node = path.join(prefix, "bin/node");
    const place = (name: string) => path.join(this.state, name);
    const command = [
      ...[path.join(prefix, "share/code-server/out/node/entry.js"), "--config", place("config.yaml")],
      ...["--user-data-dir", place("data"), "--extensions-dir", place("extensions")],
    ];
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", PASSWORD: randomUUID(), XDG_DATA_HOME: this.state };
    writeSettings(place("data/User"), settings);
    writeSettings(place("data/Machine"), { "muster.path": program });
    execFileSync(node, [...command, "--install-extension", path.join(root, "vscode-extension/muster.vsix")], { env });
    const options = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    if (trusted) options.push("--disable-workspace-trust");
    const server = spawn(node, [...command, ...options], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.server = server;
    let address: string | undefined;
    createInterface(server.stdout).on("line", (line) => (address ??= /listening on (http\S+)/.exec(line)?.[1]));

    this.browser = await chromium.launch({
      executablePath: "/usr/bin/chromium",
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1560, height: 1000 }, reducedMotion: "reduce" });
    this.page.setDefaultTimeout(patience);
    await eventually(() => assert(address, "code-server has not started"));
    await this.page.request.post(`${address ?? ""}login`, { form: { password: env.PASSWORD } });
    await this.page.goto(`${address ?? ""}?folder=${encodeURIComponent(this.folder)}`);
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid) process.kill(-this.server.pid, "SIGKILL"); // Its group: the launcher forks.
  }

  /** Keeps a picture of the window, and VS Code's logs, in this folder. */
  async keepEvidence(folder: string): Promise<void> {
    rmSync(folder, { recursive: true, force: true });
    cpSync(path.join(this.state, "data/logs"), folder, { recursive: true });
    await this.page.screenshot({ path: path.join(folder, "window.png") });
  }

  /** Types into the quick input and takes the row with this text. A keystroke can be lost while focus moves. */
  async pick(typed: string, row: string | RegExp): Promise<void> {
    const widget = this.page.locator(".quick-input-widget");
    await eventually(async () => {
      if (!(await widget.isVisible())) await this.page.keyboard.press("F1");
      await widget.locator("input[type=text]").fill(typed, { timeout: 2000 });
      await widget.locator(".monaco-list-row").filter({ hasText: row }).first().click({ timeout: 3000 });
    });
  }

  /** Answers the quick input once it asks this. */
  async answer(question: string, text: string): Promise<void> {
    const widget = this.page.locator(".quick-input-widget");
    await widget.getByText(question).waitFor();
    await eventually(async () => {
      await widget.locator("input[type=text]").fill(text, { timeout: 2000 });
      await this.page.keyboard.press("Enter");
      await widget.waitFor({ state: "hidden", timeout: 3000 });
    });
  }

  command(title: string): Promise<void> {
    return this.pick(`>${title}`, title);
  }

  async saveAll(): Promise<void> {
    await this.command("File: Save All Files");
    await eventually(async () => assert.equal(await this.page.locator(".tab.dirty").count(), 0));
  }

  get editor(): Locator {
    return this.page.locator(".editor-group-container").first().locator(".editor-instance .monaco-editor").first();
  }

  async expectActive(file: string): Promise<void> {
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  async open(file: string): Promise<void> {
    await this.command("View: Focus First Editor Group");
    await this.pick(file, path.basename(file));
    await this.expectActive(file);
  }

  /** Both count from 1. */
  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, String(line));
    await this.page.locator(".statusbar").getByText(`Ln ${line}, Col ${column}`).waitFor();
  }

  /** The lines that are in sight, in order. */
  async shownText(): Promise<string> {
    const lines = await this.editor
      .locator(".view-lines > .view-line")
      .evaluateAll((all) => all.map((line) => ({ top: line.getBoundingClientRect().top, text: line.textContent })));
    return lines
      .sort((a, b) => a.top - b.top)
      .map(({ text }) => text.replaceAll("\u00a0", " "))
      .join("\n");
  }

  expectText(pattern: RegExp): Promise<void> {
    return eventually(async () => assert.match(await this.shownText(), pattern));
  }

  expectErrors(count: number): Promise<void> {
    const problems = this.page.locator("#status\\.problems");
    return eventually(async () => assert.equal(parseInt(await problems.innerText()), count));
  }

  private webview(selector: string): FrameLocator {
    return this.page.frameLocator(`iframe.webview[src*="muster.muster"]${selector}`).frameLocator("#active-frame");
  }

  get diagram(): FrameLocator {
    return this.webview(':not([src*="purpose=webviewView"])');
  }

  get run(): FrameLocator {
    return this.webview('[src*="purpose=webviewView"]');
  }

  /** A node by its name, or an arrow as `a → b [yes]`. */
  part(label: string): Locator {
    return this.diagram.locator(`g[aria-label="${label}"]`);
  }

  /** A point on the screen: the middle of a node, or one that far along an arrow. */
  async pointOn(label: string, share = 0.5): Promise<[number, number]> {
    const part = this.part(label);
    await part.waitFor({ state: "attached" });
    const canvas = await this.diagram.locator(".canvas").boundingBox();
    assert(canvas);
    const { x, y } = await part.evaluate((group, share) => {
      const [line, box] = [group.querySelector<SVGPathElement>(".grip"), group.getBoundingClientRect()];
      const origin = group.closest(".canvas")?.getBoundingClientRect() ?? box;
      const along = line?.getPointAtLength(share * line.getTotalLength()).matrixTransform(line.getScreenCTM() ?? {});
      return { x: (along?.x ?? box.x + box.width / 2) - origin.x, y: (along?.y ?? box.y + box.height / 2) - origin.y };
    }, share);
    return [canvas.x + x, canvas.y + y];
  }

  async select(label: string): Promise<void> {
    await eventually(async () => {
      await this.page.mouse.click(...(await this.pointOn(label)));
      await this.diagram.locator(".selection b").getByText(label, { exact: true }).waitFor({ timeout: 2000 });
    });
  }

  async drag(from: string, to: string, share?: number): Promise<void> {
    const [start, end] = [await this.pointOn(from, share), await this.pointOn(to)];
    await this.page.mouse.move(...start);
    await this.page.mouse.down();
    await this.page.mouse.move(...end, { steps: 4 });
    await this.part(to).and(this.diagram.locator(".target")).waitFor({ state: "attached" });
    await this.page.mouse.up();
  }

  press(label: string): Promise<void> {
    return this.diagram.getByRole("button", { name: label, exact: true }).click();
  }

  /** On the page that manages trust, which is open. */
  async grantTrust(): Promise<void> {
    await this.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.page.locator(".workspace-trust-editor").getByText("You trust this folder").waitFor();
  }

  async choose(name: string): Promise<void> {
    await this.diagram.locator(`dialog[open] option[value="${name}"]`).click();
    await this.press("Choose");
  }
}
