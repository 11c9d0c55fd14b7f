// Screens are functions from state to a tree of `h(...)`. A string in that tree always becomes a text node,
// so nothing that a user wrote can become markup.

const SVG_TAGS = new Set(["svg", "path", "circle", "ellipse", "g"]);
const MATHML_TAG = /^m(?!ain$|ap$|ark$|enu$|eta$|eter$)[a-z]+$/; // all that start so, but for those of HTML
const LIVE_PROPERTIES = new Set(["value", "checked"]);
const drawn = new WeakMap();

class Tree {
  constructor(selector, props, children) {
    Object.assign(this, { selector, props, children });
  }
}

/**
 * `h("button.primary", {onclick}, "Go")`. Props are attributes, and also: `key`, which tells siblings apart;
 * `class` and `vars`, objects of class names and CSS variables; and `mounted(element)`.
 */
export function h(selector, ...children) {
  const props = children[0]?.constructor === Object ? children.shift() : {};
  return new Tree(selector, props, children);
}

/** Make `parent` show `children`. Elements that stay are kept, and with them focus, selection and scroll. */
export function render(parent, children, afterwards = null) {
  const hooks = afterwards ?? [];
  const spare = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.identity ?? node, node]));
  const counts = new Map();
  const wanted = [children].flat(Infinity).filter((child) => child || child === 0);
  const nodes = wanted.map((child) => {
    const kind = child instanceof Tree ? `${child.selector}#${child.props.key ?? ""}` : "text";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const identity = `${kind}#${counts.get(kind)}`;
    const node = spare.get(identity) ?? create(child, hooks);
    spare.delete(identity);
    if (child instanceof Tree) update(node, child, drawn.get(node)?.props ?? {}, hooks);
    else if (node.data !== String(child)) node.data = child;
    drawn.set(node, { identity, props: child.props });
    return node;
  });
  for (const node of spare.values()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  if (!afterwards) for (const hook of hooks) hook();
}

function create(child, hooks) {
  if (!(child instanceof Tree)) return document.createTextNode("");
  const [tag] = child.selector.split(".");
  const namespace = SVG_TAGS.has(tag) ? "2000/svg" : MATHML_TAG.test(tag) ? "1998/Math/MathML" : "1999/xhtml";
  const element = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  if (child.props.mounted) hooks.push(() => child.props.mounted(element));
  return element;
}

function update(element, { selector, props, children }, before, hooks) {
  const [tag, ...classes] = selector.split(".");
  const { key, mounted, vars = {}, class: flags = {}, ...rest } = props;
  setAttribute(element, "class", [...classes, ...Object.keys(flags).filter((name) => flags[name])].join(" ") || null);
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
  for (const name of Object.keys(before)) {
    if (name in props || name === "class") continue;
    if (name.startsWith("on")) element[name] = null;
    else element.removeAttribute(name);
  }
  for (const [name, value] of Object.entries(rest)) {
    if (name.startsWith("on")) element[name] = value ? (event) => attempt(() => value(event)) : null;
    else if (!LIVE_PROPERTIES.has(name)) setAttribute(element, name, value);
  }
  if (!tag.includes("-")) render(element, children, hooks); // a custom element draws its own inside
  for (const name of LIVE_PROPERTIES) if (name in rest && element[name] !== rest[name]) element[name] = rest[name];
}

function setAttribute(element, name, value) {
  const absent = value == null || (value === false && !name.startsWith("aria-"));
  if (absent) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

let page = null;
let scheduled = false;

/** `draw` renders the page. `fail` is given whatever an event handler throws. */
export function mount(draw, fail) {
  page = { draw, fail };
}

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    page.draw();
  });
}

/** Run something that changes state, and draw the page as it begins and when it is done. */
export async function attempt(work) {
  try {
    const running = work();
    redraw();
    await running;
  } catch (error) {
    page.fail(error);
  }
  redraw();
}
