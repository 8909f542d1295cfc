// One sitting in VS Code, as the steps of a test file. With SCREENSHOT=1 they also take the manual's pictures.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { after, before, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { root } from "../lsp/client";
import { eventually, Workbench } from "./workbench";

export const code = new Workbench();
export const inFolder = (name: string) => path.join(code.folder, name);
export const write = (name: string, text: string) => writeFileSync(inFolder(name), text);

/** An example's folder, or one file of it. */
export function copyExample(name: string): void {
  cpSync(path.join(root, "examples", name), inFolder(path.basename(name)), { recursive: true });
}

/** Of the saved file, from 1. */
export function lineOf(file: string, text: string): number {
  const source = readFileSync(inFolder(file), "utf8");
  assert(source.includes(text), text);
  return source.slice(0, source.indexOf(text)).split("\n").length;
}

/** `prepare` fills the folder that VS Code then opens. */
export function sitting(prepare: () => void, { trusted = true } = {}): void {
  before(async () => {
    mkdirSync(code.folder, { recursive: true });
    prepare();
    await code.start({ trusted });
  });
  after(() => code.stop());
}

let broken = false;
/** Each step builds on those before it, so the first failure is the only one, and leaves its evidence. */
export function step(name: string, body: () => Promise<void>): void {
  void test(name, async (context) => {
    if (broken) return context.skip("an earlier step failed");
    try {
      await body();
    } catch (error) {
      broken = true;
      await code.keepEvidence(path.join(root, "build/editor-failure", path.parse(__filename).name));
      throw error;
    }
  });
}

export async function screenshot(name: string, subject: Locator | Page = code.page): Promise<void> {
  if (process.env.SCREENSHOT) await subject.screenshot({ path: path.join(root, `docs/images/${name}.png`) });
}

export const runStatus = (text: string) => code.run.getByRole("status").filter({ hasText: text }).waitFor();
export const pressRun = () =>
  code.page.locator(".editor-actions").getByRole("button", { name: "Run Model" }).first().click();
export const pressInRun = (name: string) => code.run.getByRole("button", { name, exact: true }).click();
export const field = (label: string) => code.diagram.locator("dialog[open]").getByLabel(label, { exact: true });
export const expectPart = (label: string) => code.part(label).waitFor({ state: "attached" });
export const expectDiagram = (name: string) =>
  eventually(async () =>
    assert.equal(await code.diagram.getByRole("combobox", { name: "Diagram" }).inputValue(), name),
  );

/** VS Code drops its request for fixes if the cursor has only just moved. */
export async function quickFix(title: string): Promise<void> {
  await eventually(async () => {
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.press("Control+.");
    await code.page.locator(".action-widget .focused").getByText(title).waitFor({ timeout: 3000 });
  });
  await code.page.keyboard.press("Enter");
}
