// Changing a model that is there already: through the class diagram's forms, and with the editor's own commands.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import {
  code,
  expectDiagram,
  expectPart,
  field,
  inFolder,
  lineOf,
  quickFix,
  screenshot,
  sitting,
  step,
  write,
} from "./sitting";
import { eventually } from "./workbench";

const pressInDialog = (name: string) => code.diagram.locator("dialog[open]").getByRole("button", { name }).click();

sitting(() => {
  write(
    "herd.muster",
    `model Herd
grid { width = 9, height = 9 }
agent Cow {
  attribute fat: real = 3 next fat - 1  // in kg
  attribute spots: int = 0
  <<Perish>> { on = fat, at_most = 0 }
}
agent Goat
start { create 10 Cow }
start { create 5 Goat }
probe fatness = sum(Cow, it.fat)
`,
  );
  write("dogs.muster", "agent Dog { attribute age: int = 0 }\n");
  write("yard.muster", 'model Yard\nuse "dogs.muster"\nstart { create Dog }\n');
  write("weather.muster", "/// In millimetres.\nparam rainfall: real = 2\n");
  write(
    "pen.muster",
    `model Pen
abstract agent Animal {
  attribute energy: real = 1 in 0..9
  action gain(amount: real) { energy += amount }
}
agent Hen extends Animal {
  test hungry   =   energy<rainfall
  action peck { gain(1) }
  activity live {
    start -> hungry
    hungry -[yes]-> peck -> end
  }
  activity day { start -> live -> end }
}
`,
  );
});

step("an attribute is changed and renamed, and a stereotype's tags are changed, in the class diagram", async () => {
  await code.open("herd.muster");
  await code.command("Muster: Show Diagram");
  await code.select("Cow");
  await code.press("Edit…");
  await code.choose("fat");
  assert.equal(await field("Next value").inputValue(), "fat - 1");
  await field("Name").fill("mass");
  await field("Kept within").fill("0..50");
  await screenshot("class-form", code.diagram.locator("dialog"));
  await pressInDialog("Change");
  await code.expectText(/attribute mass: real = 3 clamp 0\.\.50 next mass - 1 {2}\/\/ in kg[^]*it\.mass/);
  await code.press("Undo");
  await code.expectText(/attribute fat: real = 3 next fat - 1/);
  await code.press("Redo");
  await code.select("Cow");
  await code.part("Cow").getByText("mass: real").waitFor();
  await code.press("Edit…");
  await code.choose("«Perish»");
  await field("at_most").fill("");
  await field("at_least").fill("40");
  await pressInDialog("Change");
  await code.expectText(/<<Perish>> \{ on = mass, at_least = 40 \}/);
  await code.expectErrors(0);
});

step("an attribute and a kind are deleted there, and brought back", async () => {
  await code.part("Cow").getByText("at_least").waitFor();
  await code.press("Edit…");
  await code.choose("spots");
  await pressInDialog("Delete");
  await code.part("Cow").getByText("spots").waitFor({ state: "detached" });
  await code.select("Goat");
  await code.page.keyboard.press("Delete");
  await code.part("Goat").waitFor({ state: "detached" });
  assert.doesNotMatch(await code.shownText(), /Goat/);
  await code.press("Undo");
  await expectPart("Goat");
  await code.expectText(/create 5 Goat/);
});

step("a diagram is exported", async () => {
  await code.press("Export");
  await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await eventually(() => assert(existsSync(inFolder("classes.svg"))));
  assert.match(readFileSync(inFolder("classes.svg"), "utf8"), /mass: real/);
});

step("Undo takes back a gesture in the file that it changed", async () => {
  await code.open("yard.muster");
  await code.select("Dog");
  await code.press("Edit…");
  await code.choose("age");
  await pressInDialog("Delete");
  await code.part("Dog").getByText("age: int").waitFor({ state: "detached" });
  await code.press("Undo");
  await code.part("Dog").getByText("age: int").waitFor();
  await code.expectText(/attribute age/);
  await code.press("Redo");
  await code.part("Dog").getByText("age: int").waitFor({ state: "detached" });
});

step("quick fixes add the missing `use` and branch, and the text is formatted", async () => {
  await code.open("pen.muster");
  await code.goTo(lineOf("pen.muster", "rainfall"), 30);
  await quickFix('use "weather.muster"');
  await code.expectText(/use "weather\.muster"/);
  await code.goTo(lineOf("pen.muster", "start -> hungry") + 1, 16);
  await quickFix("-[no]->");
  await code.expectErrors(0);
  await code.command("Format Document");
  await code.expectText(/test hungry = energy < rainfall/);
  await code.expectText(/gain\(amount:\s*1\)/); // An inlay hint.
});

step("rename refuses a clash, and the hierarchies and an inner diagram are a gesture away", async () => {
  await code.saveAll();
  await code.goTo(lineOf("pen.muster", "action peck"), 11);
  await code.page.keyboard.press("F2");
  await code.page.locator(".rename-box input").fill("gain");
  await code.page.keyboard.press("Enter");
  await code.page.getByText("`Animal` already has a `gain`").first().waitFor();
  await code.goTo(lineOf("pen.muster", "action gain"), 11);
  await code.command("Calls: Show Call Hierarchy");
  await code.page.getByRole("treeitem").filter({ hasText: "peck" }).waitFor();
  await code.open("pen.muster");
  await code.goTo(lineOf("pen.muster", "agent Animal"), 18);
  await code.command("Types: Show Type Hierarchy");
  await code.page.getByRole("treeitem").filter({ hasText: "Hen" }).waitFor();
  await code.open("pen.muster");
  await code.goTo(lineOf("pen.muster", "activity day"), 5);
  await expectDiagram("Hen.day");
  await code.page.mouse.dblclick(...(await code.pointOn("live")));
  await expectDiagram("Hen.live");
});
