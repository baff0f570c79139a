// Building the page. Text only ever becomes a text node or an attribute, so it is never markup.

/** An element from "tag.class", optional attributes, and children. "--x" sets a CSS variable. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A word, in its language's font, whose direction cannot disturb its neighbours. */
export const term = (text, lang) => h("bdi", { lang }, text);

export const button = (spec, onclick, ...label) => h(`button${spec}`, { type: "button", onclick }, label);

export const field = (label, control) => h("label.field", h("span", label), control);

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const figure = (value, places = 2) => (value == null ? "–" : value.toFixed(places));

/** A concreteness. It is stored with two places, and a last 5 always rounds up. */
export const rating = (value) => figure(value && value + 0.001, 1);

export const meter = (share) =>
  h("span.meter", { "aria-hidden": "true", "--share": Math.max(0, Math.min(1, share ?? 0)) });

const ICONS = {
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM20 20l-4.8-4.8",
  swap: "M5 8h14l-4-4M19 16H5l4 4",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  pen: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  question: "M8 9a4 4 0 1 1 6 3.5c-1.3.7-2 1.3-2 2.7M12 19.5h.01",
  plus: "M12 5v14M5 12h14",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  down: "M6 9.5l6 6 6-6",
  picture: "M4 5h16v14H4zM4 16l5-5 4 4 2.5-2.5L20 17M15.5 9h.01",
  camera: "M4 8h3.5L9 5.5h6L16.5 8H20v11H4zM12 10.2a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  folder: "M3.5 6h6l2 2.5h9V19h-17z",
  book: "M12 7c-2-1.7-5-2-8-2v13c3 0 6 .3 8 2 2-1.7 5-2 8-2V5c-3 0-6 .3-8 2zM12 7v13",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  warning: "M12 4l9 16H3zM12 10.5v4M12 17.2h.01",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** Show a dialog, which `build` fills given a way to close it. Resolves with that call's value. */
export function dialog(label, build) {
  return new Promise((resolve) => {
    const element = h("dialog", { "aria-label": label });
    const close = (value) => {
      resolve(value);
      element.close();
    };
    // Not on a click, which the second half of a double click, or the end of a drag, would be.
    element.addEventListener("mousedown", (event) => event.target === element && event.detail < 2 && close());
    element.addEventListener("close", () => {
      resolve();
      element.remove();
    });
    document.body.append(fill(element, h("div", build(close))));
    element.showModal();
  });
}
