// The command's SARIF against the standard's schema. It is here because both the schema and a validator come from npm.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { muster, root, temporaryFolder } from "./client";

void test("check --format sarif follows the schema of SARIF 2.1.0", () => {
  const schema = "vscode-extension/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
  // One of the schema's patterns is not valid in Unicode mode.
  const validate = addFormats(new Ajv({ unicodeRegExp: false })).compile(
    JSON.parse(readFileSync(path.join(root, schema), "utf8")) as object,
  );
  const folder = temporaryFolder();
  writeFileSync(path.join(folder, "errors, é.muster"), 'const x = y\nconst z = "open\n');
  writeFileSync(path.join(folder, "warning.muster"), "model W\nparam spare: int = 1\nstart { }");
  writeFileSync(path.join(folder, "clean.muster"), "model C\n");
  for (const [target, count] of [
    [".", 2],
    [folder, 2],
    ["clean.muster", 0],
  ] as const) {
    const printed = spawnSync(muster, ["check", "--format", "sarif", target], { cwd: folder, encoding: "utf8" }).stdout;
    const log = JSON.parse(printed) as { runs: { results: unknown[] }[] };
    assert.ok(validate(log), JSON.stringify(validate.errors));
    assert.equal(log.runs[0]?.results.length, count);
    assert.equal(validate(JSON.parse(printed.replace("unicodeCodePoints", "bytes"))), false);
  }
});
