// The panes beside the charts: the set-up form, the followed agent, the console and the profile.
import { button, element, withCode } from "./dom";
import { command, send } from "./runHost";
import type { Agent, Frame, Setup, SetupForm } from "../src/live";

const mostLines = 1000;

const failure = (error: unknown) => element("div", { className: "error" }, ...withCode((error as Error).message));

export class SetupPane {
  private readonly fields = element("div", { className: "fields" });
  private readonly modules = element("details");
  readonly root: HTMLElement;
  setup: Setup = {};
  private shown?: { setup: Setup; form: string };

  constructor(restart: () => void, apply: () => unknown) {
    this.root = element(
      "div",
      {},
      element(
        "div",
        { className: "buttons" },
        button("Run with these", restart),
        Object.assign(button("Apply now", apply), { title: "Give the running model these values from its next step" }),
        button("Save…", () => send({ type: "save", setup: this.setup })),
      ),
      this.fields,
      this.modules,
    );
  }

  load(setup = this.setup): void {
    this.setup = setup;
    send({ type: "describe", setup });
  }

  show(form: SetupForm): void {
    const { setup } = this;
    const { settings, scenarios, modules } = form;
    // A form that is as it was is left alone, as it may be in use.
    if (this.shown?.setup === setup && this.shown.form === JSON.stringify(form)) return;
    this.shown = { setup, form: JSON.stringify(form) };
    setup.set = setup.set?.filter(([name]) => settings.some((setting) => setting.name === name));
    this.fields.replaceChildren();
    if (scenarios.length > 0)
      this.add("Scenario", "", ["", ...scenarios], setup.scenario ?? "", (scenario) =>
        this.load({ ...setup, scenario }),
      );
    for (const { name, value, doc, range, options } of settings) {
      const given = setup.set?.find(([other]) => other === name)?.[1];
      const input = this.add(
        name,
        [doc, range && `Within ${range}`].filter(Boolean).join("\n"),
        options,
        given ?? value,
        (text) => {
          const changed = text !== value && text !== "";
          setup.set = [
            ...(setup.set ?? []).filter(([other]) => other !== name),
            ...(changed ? [[name, text] as [string, string]] : []),
          ];
          input.classList.toggle("changed", changed);
        },
      );
      input.classList.toggle("changed", given !== undefined);
    }
    this.add("Seed", "Another seed gives other random draws.", [], setup.seed ?? "1", (seed) => (setup.seed = seed));
    this.add(
      "Steps",
      "Empty for as long as the model's clock says.",
      [],
      setup.steps ?? "",
      (steps) => (setup.steps = steps),
    );
    this.modules.replaceChildren(element("summary", {}, "Optional modules"));
    for (const { name, doc } of modules) {
      const others = (setup.with ?? []).filter((other) => other !== name);
      const checked = setup.with?.includes(name) ?? false;
      const onchange = () => this.load({ ...setup, with: checked ? others : [...others, name] });
      const toggle = element("input", { type: "checkbox", checked, onchange });
      this.modules.append(element("div", {}, element("label", { title: doc }, toggle, name)));
    }
  }

  private add(
    name: string,
    help: string,
    options: string[],
    value: string,
    take: (text: string) => unknown,
  ): HTMLElement {
    const id = `setting${this.fields.childElementCount}`;
    const choices = [...new Set([...options, value])].map((option) => element("option", { value: option }, option));
    const input = options.length > 0 ? element("select", { id }, ...choices) : element("input", { id });
    Object.assign(input, { value, title: help, oninput: () => void take(input.value) });
    this.fields.append(element("label", { htmlFor: id, title: help }, name), input);
    return input;
  }
}

export class AgentPane {
  private readonly kind = element("input", { ariaLabel: "Kind", placeholder: "Kind", size: 8 });
  private readonly id = element("input", { ariaLabel: "Id", placeholder: "id", size: 4 });
  private readonly values = element("div", { className: "fields" });
  readonly root = element(
    "div",
    {},
    element(
      "div",
      { className: "buttons" },
      this.kind,
      this.id,
      button("Follow", () => this.follow({ kind: this.kind.value.trim(), agent: Number(this.id.value) })),
      button("Let go", () => this.follow(undefined)),
    ),
    this.values,
  );
  followed?: Agent;
  absent = false;
  private shown = "";

  follow(agent: Agent | undefined): void {
    [this.followed, this.absent] = [agent, false];
    [this.kind.value, this.id.value] = [agent?.kind ?? "", String(agent?.agent ?? "")];
    command("follow", agent ?? {}).catch((error: unknown) => {
      this.followed = undefined;
      this.values.replaceChildren(failure(error));
    });
  }

  show(followed: Frame["followed"]): void {
    this.absent = !!followed && !followed.values;
    const shown = JSON.stringify(followed?.values);
    if (shown === this.shown) return;
    this.shown = shown;
    const note = followed
      ? "This agent does not exist at this step."
      : "Click an agent or a cell on the map, or name one.";
    const rows = followed?.values?.flatMap(({ name, text, kind, agent }) => [
      element("span", { className: "faint" }, name),
      kind && agent ? button(text, () => this.follow({ kind, agent })) : element("span", {}, text),
    ]);
    this.values.replaceChildren(...(rows ?? [element("span", { className: "wide faint" }, note)]));
  }
}

export class ConsolePane {
  private readonly lines = element("div", { className: "lines", role: "log" });
  private readonly input = element("input", {
    ariaLabel: "Expression",
    placeholder: "An expression; self is the followed agent",
  });
  readonly root = element("div", { className: "console" }, this.lines, this.input);
  private scrollDue = false;

  constructor(followed: () => Agent | undefined) {
    let last = "";
    this.input.onkeydown = ({ key }) => {
      if (key === "ArrowUp") this.input.value = last;
      if (key !== "Enter" || !this.input.value.trim()) return;
      [last, this.input.value] = [this.input.value, ""];
      this.write(element("div", { className: "faint" }, `› ${last}`));
      command("evaluate", { expression: last, ...followed() }).then(
        ({ text }) => this.write(text),
        (error: unknown) => this.write(failure(error)),
      );
    };
  }

  clear(): void {
    this.lines.replaceChildren();
  }

  write(line: string | HTMLElement): void {
    this.lines.append(typeof line === "string" ? element("div", {}, line) : line);
    if (this.lines.childElementCount > mostLines) this.lines.firstElementChild?.remove();
    if (this.scrollDue) return;
    this.scrollDue = true;
    requestAnimationFrame(() => {
      this.scrollDue = false;
      this.lines.scrollTop = this.lines.scrollHeight;
    });
  }
}

export class ProfilePane {
  private readonly table = element("div", { className: "profile" });
  private readonly steps = element("input", {
    type: "number",
    min: "1",
    required: true,
    value: "10",
    ariaLabel: "Steps to time",
  });
  readonly root = element(
    "div",
    {},
    element(
      "div",
      { className: "buttons" },
      button("Time", () => this.measure()),
      this.steps,
      "steps",
    ),
    this.table,
  );

  clear(): void {
    this.table.replaceChildren();
  }

  private async measure(): Promise<void> {
    if (!this.steps.reportValidity()) return;
    this.table.replaceChildren("Timing a copy of the run…");
    try {
      const { seconds, entries } = await command("profile", { steps: this.steps.valueAsNumber });
      const rows = entries
        .sort((a, b) => b.seconds - a.seconds)
        .flatMap((entry) => [
          element("span", {}, `${((100 * entry.seconds) / seconds).toFixed(1)}%`),
          element("span", { className: "faint" }, entry.form),
          entry.file.startsWith("/")
            ? button(entry.name, () => send({ type: "openPlace", place: entry }))
            : element("span", {}, entry.name),
        ]);
      this.table.replaceChildren(...(rows.length > 0 ? rows : ["Those steps were too quick to time."]));
    } catch (error) {
      this.table.replaceChildren(failure(error));
    }
  }
}

/** Buttons that each show one pane, or hide it again. */
export class Tabs<Name extends string> {
  readonly root = element("div", { className: "side", hidden: true });
  readonly buttons = new Map<Name, HTMLButtonElement>();
  shown?: Name;

  constructor(
    private readonly panes: Record<Name, HTMLElement>,
    private readonly onShow: (name: Name) => void,
  ) {
    for (const name of Object.keys(panes) as Name[])
      this.buttons.set(
        name,
        button(name, () => this.show(this.shown === name ? undefined : name)),
      );
  }

  show(name: Name | undefined): void {
    this.shown = name;
    this.root.hidden = !name;
    for (const [other, tab] of this.buttons) tab.ariaPressed = String(other === name);
    if (!name) return;
    this.root.replaceChildren(this.panes[name]);
    this.onShow(name);
  }
}
