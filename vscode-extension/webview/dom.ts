// Builds elements. A string always becomes text, never markup.

type Child = Node | string | false | undefined;

export function element<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  properties: Partial<HTMLElementTagNameMap[Name]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Name] {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function button(label: string, action: () => unknown, description?: string): HTMLButtonElement {
  const made = element("button", { type: "button", onclick: () => void action() }, label);
  if (description) made.title = made.ariaLabel = description;
  return made;
}

/** A message, with what it has in backquotes set as code. */
export function withCode(text: string): Child[] {
  return text.split("`").map((part, place) => (place % 2 === 1 ? element("code", {}, part) : part));
}
