// The filmstrip: each shot's picture and tags.

const TAGS_ON_A_SHOT = 4;

const shotFiller = lazyFiller($("shots"), 400);

/** The cards on show, each as `{start, end, card}`. */
const strip = derived(() => {
  const found = tags().filter(isFound);
  const wanted = state.filter && found.filter(passesFilter);
  const isWanted = (shot) => wanted.some((tag) => placesIn(shot, tag).length);
  shotFiller.forget();
  return state.video.shots
    .filter((shot) => !wanted || isWanted(shot))
    .map((shot) => ({ ...shot, card: shotCard(shot, found) }));
});

function placesIn({ start, end }, tag) {
  const inner = { start: start + NUDGE, end: end - NUDGE };
  return tag.places.filter((place) => overlaps(place, inner) && isEvidence(place));
}

function shotCard(shot, found) {
  const card = make("div.shot");
  shotFiller.later(card, () => {
    const { video } = state;
    const ariaLabel = `Go to the shot at ${clock(shot.start, 1)}`;
    const button = make("button", { type: "button", tabIndex: -1, ariaLabel, onclick: () => goTo(shot.start) });
    const rows = rowsWithin(shot, video.keyframes).filter((row) => holds(shot, video.keyframes[row].time));
    const src = video.pictures[rows[rows.length >> 1]];
    const here = found.filter((tag) => placesIn(shot, tag).some((place) => place.kind === "seen"));
    here.sort((one, other) => passesFilter(other) - passesFilter(one));
    const names = here.slice(0, TAGS_ON_A_SHOT).map((tag) => make(`bdi.${styleOf(tag)}`, {}, tag.name));
    const more = here.length > names.length && make("span.quiet", {}, `+${here.length - names.length}`);
    card.append(
      fill(button, src && make("img", { src, alt: "" })),
      make("p.quiet", {}, timeLink(video, shot.start, rangeText(shot))),
      make("p.names", { title: here.map((tag) => tag.name).join(", ") }, names, more),
    );
  });
  return card;
}

function goTo(time) {
  update(seekTo(time));
  if (!holds(timesInView(), time)) scrollLanes(time, 0.25);
}

draws(function filmstrip() {
  const { shots, upright } = state.video;
  fill(
    $("shots"),
    strip().map(({ card }) => card),
  );
  $("shot-count").textContent = state.filter ? `${strip().length} of ${shots.length}` : shots.length;
  $("shots").classList.toggle("upright", upright);
  $("filmstrip").hidden = !shots.length;
  shotFiller.inView();
  $("shots").querySelector("button")?.setAttribute("tabindex", 0);
});

/** The strip follows the playhead, unless the viewer has scrolled away from it while it plays on. */
draws(function currentShot() {
  const box = $("shots");
  const [earlier, card] = [box.querySelector("[aria-current]"), rangeAt(strip(), state.time)?.card ?? null];
  if (card === earlier) return;
  if (earlier) earlier.ariaCurrent = null;
  if (!card) return;
  card.ariaCurrent = "true";
  const isInView = ({ offsetLeft, offsetWidth }) =>
    offsetLeft >= box.scrollLeft && offsetLeft + offsetWidth <= box.scrollLeft + box.clientWidth;
  const isScrolledAway = earlier?.nextSibling === card && !isInView(earlier);
  if (!isInView(card) && !isScrolledAway) box.scrollLeft = card.offsetLeft - (box.clientWidth - card.offsetWidth) / 2;
});

$("shots").onkeydown = (event) => {
  const side = { ArrowLeft: "previousSibling", ArrowRight: "nextSibling" }[event.key];
  if (!side || event.altKey || event.metaKey) return;
  event.preventDefault();
  const card = event.target.closest(".shot")?.[side];
  if (!card) return;
  shotFiller.now(card);
  $("shots").querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  card.firstChild.tabIndex = 0;
  card.firstChild.focus();
  card.firstChild.click();
};
