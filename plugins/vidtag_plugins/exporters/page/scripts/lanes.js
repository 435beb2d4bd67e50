// A lane for each tag, under a ruler, with the playhead across them.

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const TICK_PIXELS = 70;
const SECONDS_AT_MOST_ZOOM = 30;

const laneFiller = lazyFiller($("scroller"), 70);
/** The lanes on show, each as `{tag, element}`. */
let lanes = [];

function showLanes() {
  laneFiller.forget();
  const { seen, mentioned, unsure, unseen, suggested } = groups();
  const absent = Map.groupBy(unseen, (tag) => absence(tag).heading);
  const headed = [["Seen", seen], ["Mentioned", mentioned], ["Unsure", unsure], ...absent, ["Suggested", suggested]];
  lanes = [];
  const sections = headed.map(([heading, tags]) => {
    const shown = tags.filter(passesFilter).map((tag) => ({ tag, element: lane(tag) }));
    lanes.push(...shown);
    return shown.length ? [make("h3", {}, heading), ...shown.map(({ element }) => element)] : [];
  });
  const nothing = state.filter ? "No tag matches the filter." : "No tag reaches the threshold.";
  fill($("lanes"), lanes.length ? sections : make("p.quiet", {}, nothing));
  laneFiller.inView();
  movePlayhead();
}

function lane(tag) {
  const element = make(`div.lane.${styleOf(tag)}`);
  const lists = byKind(placesOf(tag));
  element.style.setProperty("--tracks", lists.length || 1);
  laneFiller.later(element, () => {
    const label = make("button.label", { type: "button", title: tag.name, onclick: () => chooseNext(tag) });
    const missed = tag.best !== null && make("small", {}, make("span", {}, scoreText(tag.best)));
    fill(label, isolated(tag.name), lists.length ? lists.map(trackName) : missed);
    fill(element, label, lists.length ? lists.map((places) => track(tag, places)) : emptyTrack(tag));
  });
  return element;
}

function trackName(places) {
  const best = bestOf(places);
  const name = make(`span.kind.${kindOf(best)}`, {}, kindOf(best), best.doubtful && "?");
  return make("small", {}, state.video.namesKinds && name, make("span", {}, placeScore(best)));
}

/** The tag's next place after the playhead. A tag that is never seen shows its nearest miss. */
function chooseNext(tag) {
  const places = placesOf(tag);
  // A mention plays from before its start, so the playhead alone would choose it again.
  const current = places.findIndex((place) => isChosen({ tag, place }));
  const isCued = current >= 0 && cueOf(places[current]) <= state.time && state.time < places[current].start + LEAD_IN;
  const next = isCued ? places[current + 1] : places.find((place) => place.start > state.time);
  const nearest = next ?? places[0] ?? nearestMiss(tag);
  if (nearest) choose(tag, nearest);
}

function showRuler() {
  const duration = state.video.end;
  const most = Math.max(4, duration / SECONDS_AT_MOST_ZOOM);
  $("sheet").style.setProperty("--zoom", most ** $("zoom").valueAsNumber);
  const pixelsASecond = $("ticks").clientWidth / duration;
  const step = TICK_SECONDS.find((seconds) => seconds * pixelsASecond >= TICK_PIXELS) ?? duration;
  const ticks = [];
  for (let time = 0; (duration - time) * pixelsASecond > TICK_PIXELS * 0.6; time += step) {
    ticks.push(make("span", {}, clock(time)));
    ticks.at(-1).style.left = percent(share(time));
  }
  fill($("ticks"), ticks);
  revealPlayhead();
}

function movePlayhead() {
  $("playhead").style.setProperty("--at", Math.min(1, share(state.time)));
  $("now").textContent = clock(state.time, 1);
  for (const { tag, element } of lanes) {
    const isMentioned = tag.mentions.some(({ start, end }) => start <= state.time && state.time < end);
    element.classList.toggle("on", isMentioned || covers(tag.spans, state.time));
  }
  revealPlayhead();
}

function revealPlayhead() {
  const box = $("scroller");
  const [x, width] = [share(state.time) * $("ticks").clientWidth, box.clientWidth - $("now").offsetWidth];
  if (x < box.scrollLeft || x > box.scrollLeft + width) box.scrollLeft = x - width / 4;
}

$("ticks").onclick = seekToPointer;
$("zoom").oninput = showRuler;

$("lanes").onkeydown = (event) => {
  const row = lanes.findIndex(({ element }) => element.contains(event.target));
  const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (row < 0 || !(across || down) || event.altKey || event.metaKey) return;
  event.preventDefault();
  laneFiller.now(lanes[row + down]?.element);
  const [label, ...places] = lanes[row].element.querySelectorAll("button");
  const buttons = [label, ...places.sort((one, other) => byStart(one.found.place, other.found.place))];
  const target = down ? lanes[row + down]?.element.firstChild : buttons[buttons.indexOf(event.target) + across];
  target?.focus();
  if (target?.found) target.click();
};
