// The hits page: a ranked list, beside the player.

const hits = content.hits.map((hit, rank) => ({ ...hit, rank, video: content.videos[hit.video] }));

const pictureOf = (hit) => hit.video.pictures[hit.picture];

const isAbout = (mark, hit) =>
  mark.video === hit.video.key && mark.key === hit.key && mark.kind === hit.kind && overlaps(mark, hit);

const markOf = (hit) => marks().findLast((mark) => isAbout(mark, hit));

const playHit = (hit) => update({ hit, video: hit.video, ...playFrom(startOf(hit)) });

// What the player and the marks ask of a page.
const standInPicture = () => pictureOf(state.hit);
const isOnThisPage = (mark) => hits.some((hit) => isAbout(mark, hit));
const isRecorded = (mark) => mark.present && hits.some((hit) => hit.corrected && isAbout(mark, hit));
const showMark = (mark) => playHit(hits.find((hit) => isAbout(mark, hit)));

/** Marks the hit, or takes the same mark back. */
function answer(hit, present) {
  if (!hit?.markable) return;
  const { video, tag, key, kind, start, end } = hit;
  const needsNoMark = markOf(hit)?.present === present || (hit.corrected && present);
  const mark = { video: video.key, tag, key, kind, start, end, present };
  update({ marks: needsNoMark ? withoutMark(markOf(hit)) : withMark(mark) });
}

function thumbnail(hit) {
  const src = pictureOf(hit);
  const isOfAnotherMoment = src && (hit.pictureTime < hit.start || hit.pictureTime > hit.end);
  return make(
    "span.thumbnail",
    {},
    src && make("img", { src, alt: "", loading: "lazy" }),
    isOfAnotherMoment && make("small", {}, `picture from ${clock(hit.pictureTime)}`),
  );
}

function row(hit) {
  const { video, kind, text, rank } = hit;
  const file = video.fetched ? video.folder : [video.folder && `${video.folder}/`, make("wbr"), video.name];
  const about = make(
    "span.about",
    {},
    make("strong", {}, `${rank + 1}. `, isolated(video.title)),
    make("span.quiet.file", {}, isolated(file)),
    make("span", {}, make(`b.${kind}`, {}, placeScore(hit, video.scale)), ` ${kind} at ${placeTime(hit)}`),
    text && make("q", { dir: "auto" }, text),
  );
  const play = make(
    "button.hit",
    { id: `hit-${rank}`, type: "button", onclick: () => playHit(hit) },
    thumbnail(hit),
    about,
  );
  return make("li.card", {}, play, make("div.verdict"));
}

const rows = hits.map(row);

draws(function list() {
  const videos = new Set(hits.map((hit) => hit.video));
  $("facts").textContent = hits.length
    ? `${counted(hits.length, "hit")} in ${counted(videos.size, "video")}, best first`
    : "Nothing was found.";
  $("found").hidden = !hits.length;
  $("marks").hidden = !hits.some((hit) => hit.markable);
  fill($("hits"), rows);
});

draws(function answers() {
  for (const hit of hits.filter((hit) => hit.markable)) {
    const given = markOf(hit)?.present ?? (hit.corrected || undefined);
    const asked = question(`hit-${hit.rank}-`, hit.kind, given, (present) => answer(hit, present));
    fill(rows[hit.rank].lastChild, asked);
    rows[hit.rank].classList.toggle("denied", given === false);
  }
});

draws(function chosen() {
  const { hit } = state;
  if (!hit) return;
  rows.forEach((element, rank) => (element.ariaCurrent = rank === hit.rank ? "true" : null));
  const time = timeLink(hit.video, startOf(hit), placeTime(hit));
  const isUnheard = hit.kind === "said" && hit.video.silent;
  fill(
    $("playing"),
    `${hit.rank + 1}. `,
    isolated(hit.video.title),
    " at ",
    time,
    isUnheard && ". This copy has no sound.",
  );
});

/** The arrows move the choice and the focus together, so that the next key is about the hit on show. */
function step(event, by) {
  const next = hits[state.hit?.rank + by];
  if (!next || !event.target.closest("#hits")) return false;
  playHit(next);
  $(`hit-${next.rank}`).focus({ preventScroll: true });
  rows[next.rank].scrollIntoView({ block: "nearest" });
}

/** A key is about the hit that has the focus, or else the one in the player. */
const hitInFocus = (event) => hits[rows.indexOf(event.target.closest("li"))] ?? state.hit;

onKeys({
  arrowup: (event) => step(event, -1),
  arrowdown: (event) => step(event, 1),
  k: togglePlay,
  y: (event) => answer(hitInFocus(event), true),
  n: (event) => answer(hitInFocus(event), false),
});

update({
  hit: hits[0], // the one in the player
  video: hits[0]?.video,
  file: null, // what the browser made of that video's file
  foundAt: {}, // by video key, the address of its file
  ...seekTo(hits.length ? startOf(hits[0]) : 0),
  ...storedState(),
});
