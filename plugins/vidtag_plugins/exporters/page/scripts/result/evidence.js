// The card for the chosen place: what was found there and why, and the question whether that is so.

draws(function evidence() {
  const { tag, place } = chosen();
  if (!tag)
    return fill($("evidence"), make("p.quiet", {}, "Choose a tag, or a place in its lane, to see the evidence."));
  const words = make(
    "div.words",
    {},
    make("p", {}, place ? finding(tag, place) : withoutPlace(tag)),
    place?.text && make(`blockquote.${place.kind}`, {}, make("q", { dir: "auto" }, place.text)),
    place?.kind === "said" && wayToHear(place),
    make("p.quiet", {}, origins(tag)),
    place && voters(explained(tag, place)),
  );
  const toMarks = marks().length && linkTo("marks", `Save ${counted(marks().length, "mark")}`);
  fill(
    $("evidence"),
    make(`h2.${styleOf(tag)}`, {}, isolated(tag.name), make("span.badge", {}, verdictInWords(tag, place))),
    make("div.details", {}, words, place && figureOf(explained(tag, place))),
    place && make("div.row.asking", {}, question("", place.kind, answerOn(place), answer), toMarks),
  );
});

function verdictInWords(tag, place) {
  if (tag.origin === "suggested") return isFound(tag) ? "suggested" : "not suggested";
  const isElsewhere = isFound(tag) && place && !isEvidence(place);
  return VERDICTS[tag.verdict] + (isElsewhere ? " elsewhere" : "");
}

/** A span with the region and the photos of its keyframe, which the result has only for its own spans. */
function explained(tag, place) {
  const found = place.kind === "seen" && tag.found.find((span) => span.keyframe === place.keyframe);
  return found ? { ...place, region: found.region, photos: found.photos } : place;
}

function finding(tag, place) {
  const { video } = state;
  const { kind, corrected, denied, doubtful, missed } = place;
  const at = [" at ", make("time", {}, timeLink(video, startOf(place), placeTime(place)))];
  const score = placeScore(place, video.scale);
  if (corrected) {
    const source = marks().includes(place.correction) ? "mark" : "correction";
    return [denied ? `Not ${kind}` : capitalised(kind), at, `, by your ${source}.`];
  }
  if (!missed) return [doubtful ? `Perhaps ${kind}` : capitalised(kind), at, " (", make("b", {}, score), ")."];
  if (!tag.checked.includes("seen")) return ["Not looked for in the picture", at, "."];
  const isNearest = !isFound(tag) && place.score > 0 && place.keyframe === tag.nearestMiss?.keyframe;
  const threshold = numberText(state.thresholds[tag.origin], video.scale);
  // A correction can leave part of a passing keyframe's stretch.
  const below =
    score && place.score < state.thresholds[tag.origin] ? `: ${score}, under the threshold of ${threshold}` : "";
  return ["Not seen", at, `${below}.`, isNearest && " This is its nearest miss."];
}

function withoutPlace(tag) {
  const remark = remarkOn(tag);
  const cause = tag.verdict === "filtered" ? `Filtered: ${remark}. ` : remark && `${capitalised(remark)}. `;
  return [cause, "If it is in the picture, click its lane at that moment."];
}

function origins({ core, source }) {
  const isNamed = source && !["vocabulary", "correction", "speech", "screen"].includes(source);
  return [core && `Looked for “${core}”. `, isNamed && `Source: ${source}.`];
}

function wayToHear(mention) {
  const { video } = state;
  if (!shownFile()) return null;
  if (player() && !video.silent) {
    const onclick = () => {
      player().muted = false;
      update(playFrom(startOf(mention)));
    };
    return make("p", {}, make("button", { id: "hear", type: "button", onclick }, "▶ Hear it"));
  }
  const cause = video.silent ? "This copy of the video has no sound. " : "The video cannot be played here. ";
  return make("p.quiet", {}, cause, video.link && timeLink(video, startOf(mention), "Hear it on its site"));
}

function voters(span) {
  const photos = state.video.photos.filter((photo) => span.photos?.includes(photo.id));
  return (
    photos.length && make("div.voters", {}, make("h3", {}, "Photos that voted"), make("ul", {}, photos.map(voter)))
  );
}

function voter({ id, title, author, licence, page }) {
  const [src, name] = [content.photoPictures[id], isolated(title || "Untitled")];
  const credit = [author && ` by ${author}`, licence && ` (${licence})`];
  return make(
    "li",
    {},
    src && make("img", { src, alt: "" }),
    make("span", {}, page ? outLink(page, name) : name, credit),
  );
}
