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

export function themeColour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`);
}

/** A canvas as a PNG in base 64, on the theme's background and under a caption. */
export function pictureOf(canvas: HTMLCanvasElement, caption: string): string {
  const band = Math.round(24 * devicePixelRatio);
  const copy = element("canvas", { width: Math.max(1, canvas.width), height: canvas.height + band });
  const pen = copy.getContext("2d");
  if (pen) {
    pen.fillStyle = themeColour("editor-background");
    pen.fillRect(0, 0, copy.width, copy.height);
    Object.assign(pen, { fillStyle: themeColour("foreground"), font: `${band / 2}px sans-serif` });
    pen.fillText(caption, band / 4, band * 0.7, copy.width - band / 2);
    if (canvas.width > 0 && canvas.height > 0) pen.drawImage(canvas, 0, band);
  }
  return copy.toDataURL().split(",")[1] ?? "";
}
