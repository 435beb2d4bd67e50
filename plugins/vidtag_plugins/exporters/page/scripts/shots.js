// The filmstrip: each shot's picture and tags.

const TAGS_ON_A_SHOT = 4;

const shotFiller = lazyFiller($("shots"), 400);
/** The cards on show, each as `{start, end, card}`. */
let strip = [];
let currentShot = null;

function showShots() {
  shotFiller.forget();
  const { seen, mentioned, suggested } = groups();
  const [tags, { shots }] = [[...seen, ...suggested], state.video];
  const wanted = [...tags, ...mentioned].filter(passesFilter);
  strip = shots
    .filter((shot) => !state.filter || wanted.some((tag) => appearsIn(tag, shot) || isMentionedIn(tag, shot)))
    .map((shot) => ({ ...shot, card: shotCard(shot, tags) }));
  fill($("shots"), strip.map(({ card }) => card));
  $("shot-count").textContent = state.filter ? `${strip.length} of ${shots.length}` : shots.length;
  $("shots").classList.toggle("upright", state.video.upright);
  $("filmstrip").hidden = !shots.length;
  markCurrentShot();
  shotFiller.inView();
  $("shots").querySelector("button")?.setAttribute("tabindex", 0);
}

const appearsIn = (tag, shot) => tag.spans[indexAt(tag.spans, shot.end - NUDGE)]?.end > shot.start + NUDGE;
const isMentionedIn = (tag, shot) => tag.mentions.some(({ start, end }) => start < shot.end && shot.start < end);

function shotCard(shot, tags) {
  const card = make("div.shot");
  shotFiller.later(card, () => {
    const ariaLabel = `Go to the shot at ${clock(shot.start, 1)}`;
    const button = make("button", { type: "button", tabIndex: -1, ariaLabel, onclick: () => seek(shot.start) });
    const { keyframes, pictures } = state.video;
    const keyframe = keyframeAt((shot.start + shot.end) / 2);
    const own = [keyframe, keyframe + 1].find((n) => keyframes[n]?.time >= shot.start && keyframes[n].time < shot.end);
    const here = tags.filter((tag) => appearsIn(tag, shot)).sort((a, b) => passesFilter(b) - passesFilter(a));
    const names = here.slice(0, TAGS_ON_A_SHOT).map((tag) => make(`bdi.${tag.origin}`, {}, tag.name));
    const more = here.length - names.length;
    card.append(
      fill(button, pictures[own] && make("img", { src: pictures[own], alt: "" })),
      make("p.quiet", {}, timeLink(shot.start, stretchText(shot))),
      make("p.names", { title: here.map((tag) => tag.name).join(", ") }, names, more && make("span.quiet", {}, `+${more}`)),
    );
  });
  return card;
}

function markCurrentShot() {
  const shot = covers(strip, state.time) ? strip[indexAt(strip, state.time)].card : null;
  if (shot === currentShot) return;
  currentShot?.removeAttribute("aria-current");
  currentShot = shot;
  if (!shot) return;
  shot.ariaCurrent = "true";
  const box = $("shots");
  const x = shot.offsetLeft - box.scrollLeft;
  if (x < 0 || x + shot.offsetWidth > box.clientWidth) box.scrollLeft += x - (box.clientWidth - shot.offsetWidth) / 2;
}

$("shots").onkeydown = (event) => {
  const side = { ArrowLeft: "previousSibling", ArrowRight: "nextSibling" }[event.key];
  const card = event.target.closest(".shot")?.[side];
  if (!card || event.altKey || event.metaKey) return;
  event.preventDefault();
  shotFiller.now(card);
  const button = card.firstChild;
  $("shots").querySelector("[tabindex='0']").tabIndex = -1;
  button.tabIndex = 0;
  button.focus();
  button.click();
};
