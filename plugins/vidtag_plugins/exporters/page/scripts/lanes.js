// A lane for each tag, under a ruler, with the playhead across them.

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const TICK_PIXELS = 70;
const SECONDS_AT_MOST_ZOOM = 30;

const laneFiller = lazyFiller($("scroller"), 70);
/** The lanes on show, each as `{tag, element}`. */
let lanes = [];

const share = (seconds) => seconds / (state.video.duration || 1);
const percent = (fraction) => `${100 * fraction}%`;

function showLanes() {
  laneFiller.forget();
  const { seen, suggested, unseen } = groups();
  lanes = [];
  const sections = [["Seen", seen], ["Never seen", unseen], ["Suggested", suggested]].map(([heading, tags]) => {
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
  const element = make(`div.lane.${tag.spans.length ? tag.origin : "unseen"}`);
  const score = tag.spans.length ? tag.score : tag.best;
  laneFiller.later(element, () => {
    const label = make("button.label", { type: "button", title: tag.name, onclick: () => chooseNext(tag) });
    fill(label, isolated(tag.name), score !== null && make("small", {}, scoreText(score)));
    fill(element, label, make("div.track", { onclick: seekToPointer }, tag.spans.map((span) => spanButton(tag, span))));
  });
  return element;
}

function spanButton(tag, span) {
  const title = `${tag.name}, ${stretchText(span)}, ${scoreText(span.score)}`;
  const button = make("button.span", { type: "button", tabIndex: -1, title, onclick: () => choose(tag, span) });
  Object.assign(button.style, { left: percent(share(span.start)), width: percent(share(span.end - span.start)) });
  return decorate(Object.assign(button, { found: { tag, span } }));
}

/** Shows whether the span is the chosen one, and how the viewer has marked it. */
function decorate(button) {
  const [{ tag, span }, { chosen }] = [button.found, state];
  button.ariaCurrent = tag === chosen?.tag && span.start === chosen.span.start ? "true" : null;
  for (const verdict of VERDICTS) button.classList.toggle(verdict, markOf(button.found) === verdict);
  return button;
}

const decorateSpans = () => $("lanes").querySelectorAll(".span").forEach(decorate);

function seekToPointer(event) {
  if (event.target.matches(".span")) return;
  const { left, width } = event.currentTarget.getBoundingClientRect();
  seek(((event.clientX - left) / width) * state.video.duration);
}

/** The tag's next span after the playhead. A tag that is never seen shows its nearest miss. */
function chooseNext(tag) {
  const next = tag.spans.find((span) => span.start > state.time) ?? tag.spans[0];
  const nearest = next ?? spansAt(tag, tag.best)[0];
  if (nearest) choose(tag, nearest);
}

function showRuler() {
  const { duration } = state.video;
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
  for (const { tag, element } of lanes) element.classList.toggle("on", covers(tag.spans, state.time));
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
  const buttons = [...lanes[row].element.querySelectorAll("button")];
  const target = down ? lanes[row + down]?.element.firstChild : buttons[buttons.indexOf(event.target) + across];
  target?.focus();
  if (target?.found) target.click();
};
