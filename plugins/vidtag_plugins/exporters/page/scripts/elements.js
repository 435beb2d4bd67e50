// Making elements. Text from a result only ever enters the page as text nodes.

const $ = (id) => document.getElementById(id);

/** `make("a.quiet", {href}, "text")`. Children that are null, false or 0 are skipped. */
function make(selector, properties = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(3)) if (child) element.append(child);
  return element;
}

/** Text that may run right to left. */
const isolated = (text) => make("bdi", {}, text);

const outLink = (href, ...children) => make("a", { href, target: "_blank", rel: "noreferrer" }, ...children);

/** A time, as a link to that second on the video's site if it has one. */
const timeLink = ({ link }, seconds, text) => (link ? outLink(link.join(Math.ceil(seconds - 0.1)), text, " ↗") : text);

/** Runs the action for a key, unless the viewer is typing. An action that returns false leaves the key alone. */
function onKeys(actions) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.target.matches("[type=search], textarea")) return;
    const action = actions[event.key.toLowerCase()];
    if (action && action(event) !== false) event.preventDefault();
  });
}

/** Fills each element of a scrolling box only as it nears view, which keeps a long video's page quick. */
function lazyFiller(box, margin) {
  const waiting = new Map();
  function now(element) {
    waiting.get(element)?.();
    waiting.delete(element);
  }
  function inView() {
    const view = box.getBoundingClientRect();
    const near = [...waiting.keys()].filter((element) => {
      const { top, bottom, left, right } = element.getBoundingClientRect();
      return Math.max(top - view.bottom, view.top - bottom, left - view.right, view.left - right) < margin;
    });
    near.forEach(now);
  }
  box.addEventListener("scroll", inView);
  addEventListener("resize", inView);
  return { now, inView, later: (element, filler) => waiting.set(element, filler), forget: () => waiting.clear() };
}
