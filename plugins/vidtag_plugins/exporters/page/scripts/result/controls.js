// The sliders, the filter and the keys. A control shows the state, and never holds a value of its own.

const ORIGINS = ["video", "suggested"];

draws(function controls() {
  const { video, thresholds, filter, zoom } = state;
  for (const origin of ORIGINS) {
    const slider = $(`${origin}-threshold`);
    const step = video.scale === "probability" ? 0.01 : "any";
    Object.assign(slider, { min: video.lowest[origin], max: video.highest, step, value: thresholds[origin] });
    $(`${origin}-value`).value = slider.ariaValueText = numberText(thresholds[origin], video.scale);
    slider.parentNode.hidden = !video.tags.some((tag) => tag.origin === origin);
  }
  $("reset").disabled = ORIGINS.every((origin) => thresholds[origin] === video.thresholds[origin]);
  $("filter").value = filter;
  $("zoom").value = zoom;
});

for (const origin of ORIGINS) {
  const slider = $(`${origin}-threshold`);
  slider.oninput = () => update({ thresholds: { ...state.thresholds, [origin]: slider.valueAsNumber } });
}
$("reset").onclick = () => update({ thresholds: state.video.thresholds });
$("filter").oninput = () => update({ filter: $("filter").value });
$("zoom").oninput = () => update({ zoom: $("zoom").valueAsNumber });

function stepToPlace(event, by) {
  if (!chosen().tag || event.target.matches("input, video")) return false;
  const place = placeBeside(by);
  if (place) choose(chosen().tag, place);
  revealChoice();
}

/** Elsewhere on the page, these keys scroll it. */
function stepToTag(event, by) {
  if (!event.target.closest("#answer, #evidence, #scroller")) return false;
  const row = lanes().findIndex(({ tag }) => tag === chosen().tag);
  const tag = lanes()[row < 0 ? 0 : row + by]?.tag;
  if (tag) chooseTag(tag);
  scroller.focus({ preventScroll: true });
}

function playAgain(event) {
  const { place } = chosen();
  if (event.target !== scroller || !place) return false;
  update(playFrom(startOf(place)));
}

onKeys({
  arrowleft: (event) => stepToPlace(event, -1),
  arrowright: (event) => stepToPlace(event, 1),
  arrowup: (event) => stepToTag(event, -1),
  arrowdown: (event) => stepToTag(event, 1),
  enter: playAgain,
  k: togglePlay,
  y: () => answer(true),
  n: () => answer(false),
  "/": () => $("filter").focus(),
});
