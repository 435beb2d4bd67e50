// Why the chosen span was found: its best keyframe, the region that matched, and the photos that voted.

function choose(tag, span) {
  state.chosen = { tag, span };
  seek(span.start);
  decorateSpans();
  showEvidence();
}

function showEvidence() {
  if (!state.chosen) return fill($("evidence"), make("p.quiet", {}, "Choose a span to see why it was found."));
  const { tag, span } = state.chosen;
  const kind = tag.spans.length ? tag.origin : "unseen";
  const verdict = { video: "Seen", suggested: "Suggested", unseen: "Never seen; its nearest miss" }[kind];
  const details = [
    tag.core && `Looked for “${tag.core}”.`,
    tag.source && tag.source !== "vocabulary" && `Proposed by ${tag.source}.`,
    span.corrected && "Set by your correction.",
  ].filter(Boolean);
  fill(
    $("evidence"),
    make(`h2.${kind}`, {}, isolated(tag.name), make("span.score", {}, scoreText(span.score))),
    make("p.quiet", {}, `${verdict} at `, timeLink(span.start, stretchText(span)), `. ${details.join(" ")}`),
    bestKeyframe(span),
    voters(span),
    markButtons(),
  );
}

function bestKeyframe(span) {
  const { keyframes, pictures } = state.video;
  const src = pictures[span.keyframe];
  if (!src) return null;
  const region = span.region && make("span.region");
  if (region) {
    const [left, top, right, bottom] = span.region;
    region.style.inset = [top, 1 - right, 1 - bottom, left].map(percent).join(" ");
  }
  const image = make("img", { src, alt: "The keyframe that scored best" });
  const frame = make("div.frame", {}, image, region);
  image.onload = () => frame.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
  const caption = `Best keyframe, ${clock(keyframes[span.keyframe].time, 1)}${region ? ", and the region that scored highest" : ""}`;
  return make("figure", {}, make("div.mount", {}, frame), make("figcaption.quiet", {}, caption));
}

function voters(span) {
  const photos = state.video.photos.filter((photo) => span.photos?.includes(photo.id));
  return photos.length && make("div.voters", {}, make("h3", {}, "Photos that voted"), make("ul", {}, photos.map(voter)));
}

function voter({ id, title, author, licence, page }) {
  const [src, name] = [content.photoPictures[id], isolated(title || "Untitled")];
  const credit = [author && ` by ${author}`, licence && ` (${licence})`];
  return make("li", {}, src && make("img", { src, alt: "" }), make("span", {}, page ? outLink(page, name) : name, credit));
}
