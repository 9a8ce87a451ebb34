// Elements are built from nodes and never from HTML, so what people type stays text.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) {
    element.className = classes.join(" ");
  }
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on") || ["value", "checked"].includes(key)) {
      element[key] = value ?? "";
    } else if (value || value === 0) {
      element.setAttribute(key, value === true ? "" : value);
    }
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const link = (path, text, look = "") => el(`a.button${look}`, { href: `#/${path}` }, text);
export const button = (text, onclick, look = "") =>
  el(`button.button${look}`, { type: "button", onclick }, text);
export const notice = (tone, ...content) => el(`div.notice.${tone}`, {}, content);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function heading(title, site) {
  const back = site ? [`site/${site.id}`, site.name] : ["", "Today"];
  return [el("a.back", { href: `#/${back[0]}` }, `‹ ${back[1]}`), el("h1", {}, title)];
}

export function go(path) {
  location.replace(`#/${path}`);
}

let toastTimer = null;

export function toast(text) {
  const box = document.getElementById("toast");
  box.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 4000);
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
