// What the viewer has chosen, and the marks on it.
// A choice is a tag and a moment, not a span, so it is shown as the present thresholds and marks have it.

/** The chosen `{tag, place}`. Either may be undefined. */
const chosen = derived(() => {
  const { choice, video } = state;
  const tag = tags()[choice?.tag];
  return { tag, place: tag && placeAt(tag, choice, video.keyframes) };
});

/** The tag's place at that moment or, in the pictures, the stretch in which it was not seen. */
function placeAt(tag, { kind, start, time }, keyframes) {
  const places = tag.places.filter((place) => place.kind === kind);
  const here = places.filter((place) => place.start <= time && time <= place.end);
  const place = here.find((each) => each.start === start) ?? here.at(-1);
  const keyframe = !place && kind === "seen" && rangeAt(keyframes, time);
  return keyframe ? { ...withOwnKeyframe(stretchOf(keyframe, time, places), tag, keyframes), missed: true } : place;
}

/** The choice of a place, or of a tag that has none. A span's moment is its keyframe, which outlasts the rest. */
function choiceOf(tag, place) {
  if (!place) return { tag: tag.number };
  const { kind, start, end, keyframe } = place;
  const time = kind === "seen" && state.video.keyframes[keyframe]?.time;
  return { tag: tag.number, kind, start, time: time > start && time < end ? time : (start + end) / 2 };
}

function choose(tag, place) {
  update({ choice: choiceOf(tag, place), ...(place && playFrom(startOf(place))) });
}

/** Chooses the stretch around a moment at which the tag has no span. */
function chooseMoment(tag, time) {
  update({ choice: { tag: tag.number, kind: "seen", time }, ...seekTo(time) });
}

/** What to show of a tag first. For one that is never seen, that is its nearest miss. */
const firstPlace = (tag) => tag.places.find((place) => !place.denied) ?? tag.nearestMiss ?? tag.places[0];

/** The chosen tag's place after the chosen one or, with -1, before it. */
function placeBeside(by) {
  const { tag, place } = chosen();
  const at = tag.places.indexOf(place);
  if (at >= 0 || !place) return tag.places[at + by];
  const next = tag.places.findIndex((each) => each.start > place.start);
  return tag.places[(next < 0 ? tag.places.length : next) + Math.min(0, by)];
}

/** Plays the tag's first place or, if the tag is chosen already, its next. */
function chooseTag(tag) {
  if (!passesFilter(tag)) update({ filter: "" });
  choose(tag, (tag === chosen().tag && placeBeside(1)) || firstPlace(tag));
  revealChoice();
}

/** Whether the user has said that the tag is in the place. Undefined if they have said nothing. */
const answerOn = (place) => (place.corrected ? !place.denied : undefined);

/** Marks the chosen place, or takes the same mark back. */
function answer(present) {
  const { tag, place } = chosen();
  if (!place) return;
  const { kind, start, end, correction } = place;
  const mark = { video: state.video.key, tag: tag.name, key: tag.keys[0], kind, start, end, present };
  mark.correctionsBefore = JSON.stringify(tag.corrections);
  update({ marks: answerOn(place) === present ? withoutMark(correction) : withMark(mark) });
}

// What the marks ask of a page.

const tagOf = (mark) => videoOf(mark)?.tags.find((tag) => tag.name === mark.tag);

const isOnThisPage = (mark) => Boolean(tagOf(mark));

/** Whether the page was written again after `vidtag correct` took the mark. It must not override later ones. */
function isRecorded(mark) {
  const corrections = tagOf(mark)?.corrections ?? [];
  const isSame = (each) => each.kind === mark.kind && each.present === mark.present && each.start === mark.start;
  return JSON.stringify(corrections) !== mark.correctionsBefore && corrections.some(isSame);
}

function showMark(mark) {
  if (videoOf(mark).key !== state.video.key) update(opening(videoOf(mark)));
  choose(
    tags().find((tag) => tag.name === mark.tag),
    mark,
  );
  revealChoice();
  $("screen").scrollIntoView({ block: "nearest" });
}
