export const byId = (id) => document.getElementById(id);
export const read = (id) => JSON.parse(byId(id).textContent);

/** Children that are not elements become text, so a user's text is never markup. */
function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

export function table(titles, rows, attributes) {
  const head = html("thead", {}, html("tr", {}, titles.map((title) => html("th", {}, title))));
  const row = (cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)));
  return html("table", attributes, head, html("tbody", {}, rows.map(row)));
}

export function onThemeChange(redraw) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}
