// The scripts share one scope. Text from a result only ever enters the page as text nodes.

const content = JSON.parse(document.getElementById("content").textContent);

/** What is being shown: the video, the viewer's settings, and the chosen `{tag, place}`. */
const state = { video: null, threshold: 0, filter: "", time: 0, chosen: null };

const $ = (id) => document.getElementById(id);

/** `make("a.quiet", {href}, "text")`. Children that are null or false are skipped. */
function make(selector, properties = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

/** Text that may run right to left. */
const isolated = (text) => make("bdi", {}, text);

const outLink = (href, ...children) => make("a", { href, target: "_blank", rel: "noreferrer" }, ...children);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function clock(seconds, decimals = 0) {
  const date = new Date(Math.round(seconds * 10 ** decimals) * 10 ** (3 - decimals));
  const hours = Math.floor(date / 3_600_000);
  const rest = date.toISOString().slice(14, decimals ? 20 + decimals : 19);
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}

const stretchText = ({ start, end }) => `${clock(start, 1)}–${clock(end, 1)}`;

function scoreText(score, scale = state.video.scale) {
  if (scale === "probability") return `${Math.min(99, Math.round(score * 100))}%`;
  return scale === "votes" ? counted(Number(score.toFixed(1)), "vote") : score.toFixed(3);
}

// A place is a span or a mention. Only mentions carry their kind, and their scores are always probabilities.
const kindOf = (place) => place.kind ?? "seen";
const placeScore = (place) => scoreText(place.score, place.kind && "probability");
const placeTime = (place) => (place.kind === "said" ? clock(place.start, 1) : stretchText(place));
const bestOf = (places) => places.reduce((best, place) => (place.score > best.score ? place : best), places[0]);
const byStart = (one, other) => one.start - other.start;

/** A time, as a link to that second on the video's site if it has one. */
function timeLink(seconds, text) {
  const link = state.video.link;
  return link ? outLink(link.join(Math.ceil(seconds - 0.1)), text, " ↗") : text;
}

/** The index of the last of the ordered `stretches` that starts by `time`, or -1. */
function indexAt(stretches, time) {
  let [low, high] = [0, stretches.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stretches[middle].start <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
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
