// The tracks of a lane: bars where the tag is seen, dots where it is said, and boxes where it is written.

const KINDS = ["seen", "said", "written"];
/** The share of a track that a quote usually needs. */
const QUOTE_ROOM = 0.4;

const share = (seconds) => seconds / (state.video.end || 1);
const percent = (fraction) => `${100 * fraction}%`;

/** The places in a list for each kind that has any. */
function byKind(places) {
  return KINDS.map((kind) => places.filter((place) => place.kind === kind)).filter((list) => list.length);
}

/** `places` are of one kind. With none, it is a track of the pictures. */
function track(tag, places) {
  const kind = places[0]?.kind ?? "seen";
  const onclick = (event) => {
    if (event.target.matches(".place")) return;
    if (kind === "seen") chooseMoment(tag, timeAtPointer(event));
    else update({ choice: choiceOf(tag, nearestTo(timeAtPointer(event), places)), ...seekTo(timeAtPointer(event)) });
  };
  const remark = !places.length && make("span.absence", {}, tag.verdict === "filtered" && "filtered: ", remarkOn(tag));
  const buttons = places.map((place) => placeButton(tag, place));
  return make(`div.track.of-${kind}`, { onclick }, buttons, quoteOnTrack(places), remark);
}

function timeAtPointer(event) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  return Math.max(0, (event.clientX - left) / width) * state.video.end;
}

function nearestTo(time, places) {
  const distance = ({ start, end }) => Math.max(start - time, time - end);
  return places.reduce((nearest, place) => (distance(place) < distance(nearest) ? place : nearest));
}

function placeButton(tag, place) {
  const { kind, start, end, text, doubtful, denied, corrected } = place;
  const how = `${denied ? "not " : doubtful ? "perhaps " : ""}${kind}`;
  const about = [tag.name, `${how} ${placeTime(place)}`, placeScore(place, state.video.scale)];
  const title = about.filter(Boolean).join(", ") + (text ? `: “${text}”` : "");
  const style = denied ? "no" : corrected ? "yes" : doubtful ? "doubtful" : "";
  const selector = `button.place.${kind === "seen" ? "span" : `mention.${kind}`}.${style}`;
  const button = make(selector, {
    type: "button",
    tabIndex: -1,
    title,
    ariaLabel: title,
    place,
    onclick: () => choose(tag, place),
  });
  button.style.setProperty("--start", percent(share(start)));
  if (kind !== "said") button.style.width = percent(share(end - start));
  return button;
}

/** The words of one mention, within or beside it: the best of those that have room, or else the roomiest. */
function quoteOnTrack(places) {
  const rooms = [];
  let reached = 0;
  places.forEach(({ kind, start, end, score, text }, n) => {
    const [last, next] = [kind === "said" ? start : end, places[n + 1]?.start ?? state.video.end];
    const sides = {
      within: [start, Math.min(last, next)],
      after: [Math.max(last, reached), next],
      before: [reached, start],
    };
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
