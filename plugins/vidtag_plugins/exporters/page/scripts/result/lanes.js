// A lane for each tag, under a ruler, with the playhead across them.

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const TICK_PIXELS = 70;
const SECONDS_AT_MOST_ZOOM = 30;

const scroller = $("scroller");
const laneFiller = lazyFiller(scroller, 70);

const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

const passesFilter = (tag) => folded(`${tag.name}\n${tag.core ?? ""}`).includes(folded(state.filter.trim()));

/** The lanes on show, as `{tag, element}`. They keep their order when a verdict changes, or the keys would skip. */
const lanes = derived(() => {
  const order = Object.keys(VERDICTS);
  const own = ownTags().sort((one, other) => order.indexOf(one.given) - order.indexOf(other.given));
  const suggested = tags().filter((tag) => tag.origin === "suggested" && tag.places.length);
  laneFiller.forget();
  return [...own, ...suggested].filter(passesFilter).map((tag) => ({ tag, element: lane(tag) }));
});

function lane(tag) {
  const element = make(`div.lane.${styleOf(tag)}`);
  const lists = byKind(tag.places);
  element.style.setProperty("--tracks", lists.length || 1);
  laneFiller.later(element, () => {
    const label = make("button.label", {
      type: "button",
      tabIndex: -1,
      title: tag.name,
      onclick: () => chooseTag(tag),
    });
    const missed =
      tag.nearestMiss && make("small", {}, make("span", {}, placeScore(tag.nearestMiss, state.video.scale)));
    fill(label, isolated(tag.name), lists.length ? lists.map(trackName) : missed);
    fill(element, label, lists.length ? lists.map((places) => track(tag, places)) : track(tag, []));
  });
  return element;
}

/** The kind of a track's places, and the best score. As in the terminal, it is "yours" only if they all are. */
function trackName(places) {
  const [scored] = places.filter((place) => !place.corrected).sort((one, other) => other.score - one.score);
  const confirmed = places.find(isEvidence);
  const { kind, doubtful, denied } = scored ?? confirmed ?? places[0];
  const [style, name] = denied ? ["no", `not ${kind}`] : doubtful ? ["unsure", `${kind}?`] : [kind, kind];
  const score = placeScore(scored ?? places[0], state.video.scale);
  return make("small", {}, make(`span.kind.${style}`, {}, name), make("span", {}, score));
}

draws(function allLanes() {
  const [own, suggested] = ["video", "suggested"].map((origin) =>
    lanes()
      .filter(({ tag }) => tag.origin === origin)
      .map(({ element }) => element),
  );
  const nothing = make("p.quiet", {}, state.filter ? "No tag matches the filter." : "No tag reaches the threshold.");
  fill($("lanes"), own, suggested.length && make("h3", {}, "Suggested"), suggested, !lanes().length && nothing);
  laneFiller.inView();
});

/** Outlines the chosen place. A stretch in which the tag was not seen is in its track only while it is chosen. */
draws(function choice() {
  const { tag, place } = chosen();
  scroller.querySelector(".missed")?.remove();
  for (const element of scroller.querySelectorAll("[aria-current]")) element.ariaCurrent = null;
  const element = lanes().find((each) => each.tag === tag)?.element;
  if (!element) return;
  laneFiller.now(element);
  element.ariaCurrent = "true";
  if (place?.missed) {
    const button = placeButton(tag, place);
    button.classList.add("missed");
    element.querySelector(".of-seen")?.append(Object.assign(button, { title: `${tag.name}, the chosen stretch` }));
  }
  for (const button of element.querySelectorAll(".place")) if (button.place === place) button.ariaCurrent = "true";
});

const viewWidth = () => scroller.clientWidth - $("now").offsetWidth;

/** The part of the tracks that is in view, in seconds. */
function timesInView() {
  const secondsAPixel = state.video.end / $("ticks").clientWidth;
  const start = scroller.scrollLeft * secondsAPixel;
  return { start, end: start + state.viewWidth * secondsAPixel };
}

/** Where the page itself last scrolled the lanes. Anywhere else, the viewer did, and they stay there. */
let followedTo = 0;

/** Scrolls the lanes so that `time` lies at this `fraction` of the view. */
function scrollLanes(time, fraction) {
  scroller.scrollLeft = share(time) * $("ticks").clientWidth - fraction * state.viewWidth;
  followedTo = scroller.scrollLeft;
}

/** Brings the chosen lane and place into the lanes' view, without scrolling the page. */
function revealChoice() {
  const { tag, place } = chosen();
  const element = lanes().find((each) => each.tag === tag)?.element;
  if (!element) return;
  const least = element.offsetTop + element.offsetHeight - scroller.clientHeight;
  scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), element.offsetTop - $("ticks").offsetHeight);
  if (place && !holds(timesInView(), place.start)) scrollLanes(place.start, 0.25);
}

draws(function ruler() {
  const { video, zoom } = state;
  const { start, end } = timesInView();
  const { time: now } = values; // not from `state`, or playing would draw the ruler again
  // A zoom keeps the playhead in its place or, if that is out of view, the middle.
  const fixed = holds({ start, end }, now) ? now : (start + end) / 2;
  $("sheet").style.setProperty("--zoom", Math.max(4, video.end / SECONDS_AT_MOST_ZOOM) ** zoom);
  scrollLanes(fixed, (fixed - start) / (end - start));

  const pixelsASecond = $("ticks").clientWidth / video.end;
  const step = TICK_SECONDS.find((seconds) => seconds * pixelsASecond >= TICK_PIXELS) ?? video.end;
  const ticks = [];
  for (let time = 0; (video.end - time) * pixelsASecond > TICK_PIXELS * 0.6; time += step) {
    ticks.push(make("span", {}, clock(time)));
    ticks.at(-1).style.left = percent(share(time));
  }
  fill($("ticks"), ticks);
});

draws(function playhead() {
  const { time } = state;
  $("playhead").style.setProperty("--at", Math.min(1, share(time)));
  $("now").textContent = clock(time, 1);
  for (const { tag, element } of lanes()) {
    element.classList.toggle(
      "on",
      tag.places.some((place) => holds(place, time) && isEvidence(place)),
    );
  }
});

/** The lanes follow a playhead that plays out of their view, unless the viewer has scrolled them since. */
draws(function followPlayhead() {
  const { time } = state;
  if (player()?.paused !== false || scroller.scrollLeft !== followedTo) return;
  const { end } = timesInView();
  if (end < time && time < end + 1) scrollLanes(time, 0.25);
});

new ResizeObserver(() => update({ viewWidth: viewWidth() })).observe(scroller);

$("ticks").onclick = (event) => update(seekTo(timeAtPointer(event)));

// The focus stays on the box, so that it cannot be on one tag while another is chosen.
scroller.addEventListener("click", () => {
  followedTo = scroller.scrollLeft;
  scroller.focus({ preventScroll: true });
});
