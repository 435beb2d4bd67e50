// The tracks of a lane: bars where the tag is seen, dots where it is said, and boxes where it is written.

const KINDS = ["seen", "said", "written"];
/** The share of a track that a quote usually needs. */
const QUOTE_ROOM = 0.4;

const share = (seconds) => seconds / (state.video.end || 1);
const percent = (fraction) => `${100 * fraction}%`;

/** The places in a list for each kind that has any. */
const byKind = (places) => KINDS.map((kind) => places.filter((p) => kindOf(p) === kind)).filter((list) => list.length);

function track(tag, places) {
  const buttons = places.map((place) => placeButton(tag, place));
  return make("div.track", { onclick: seekToPointer }, buttons, quoteOnTrack(places));
}

function emptyTrack(tag) {
  const { heading, remark } = absence(tag);
  const text = heading === "Never seen" ? remark && `never seen, ${remark}` : remark;
  return make("div.track", { onclick: seekToPointer }, text && make("span.absence", {}, text));
}

function placeButton(tag, place) {
  const { kind, start, end, text, doubtful } = place;
  const how = `${doubtful ? "perhaps " : ""}${kindOf(place)}`;
  const title = `${tag.name}, ${how} ${placeTime(place)}, ${placeScore(place)}${text ? `: “${text}”` : ""}`;
  const selector = `button.place.${kind ? `mention.${kind}` : "span"}${doubtful ? ".doubtful" : ""}`;
  const button = make(selector, { type: "button", tabIndex: -1, title, onclick: () => choose(tag, place) });
  button.style.setProperty("--start", percent(share(start)));
  if (kind !== "said") button.style.width = percent(share(end - start));
  return decorate(Object.assign(button, { found: { tag, place } }));
}

/** The words of one mention, within or beside it: the best of those that have room, or else the roomiest. */
function quoteOnTrack(places) {
  const rooms = [];
  let reached = 0;
  places.forEach(({ kind, start, end, score, text }, n) => {
    const [last, next] = [kind === "said" ? start : end, places[n + 1]?.start ?? state.video.end];
    const sides = { within: [start, Math.min(last, next)], after: [Math.max(last, reached), next], before: [reached, start] };
    for (const [side, [from, to]] of text ? Object.entries(sides) : []) {
      rooms.push({ side, from, to, text, score, size: Math.min(share(to - from), QUOTE_ROOM) });
    }
    reached = Math.max(reached, last);
  });
  const [room] = rooms.sort((one, other) => other.size - one.size || other.score - one.score);
  if (!room) return null;
  const quote = make(`span.quote.${room.side}`, {}, make("q", { dir: "auto" }, room.text));
  Object.assign(quote.style, { left: percent(share(room.from)), width: percent(share(room.to - room.from)) });
  return quote;
}

function isChosen({ tag, place }) {
  const { chosen } = state;
  return tag === chosen?.tag && place.start === chosen.place.start && place.kind === chosen.place.kind;
}

/** Shows whether the place is the chosen one, and how the viewer has marked it. */
function decorate(button) {
  button.ariaCurrent = isChosen(button.found) ? "true" : null;
  for (const verdict of VERDICTS) button.classList.toggle(verdict, markOf(button.found) === verdict);
  return button;
}

const decoratePlaces = () => $("lanes").querySelectorAll(".place").forEach(decorate);

function seekToPointer(event) {
  if (event.target.matches(".place")) return;
  const { left, width } = event.currentTarget.getBoundingClientRect();
  seek(((event.clientX - left) / width) * state.video.end);
}
