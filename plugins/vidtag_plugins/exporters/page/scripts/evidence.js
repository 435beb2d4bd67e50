// Why the chosen place was found: its words, its picture, the region that matched, and the photos that voted.

function choose(tag, place) {
  state.chosen = { tag, place };
  if (place.kind) playMention(place);
  else seek(place.start);
  decoratePlaces();
  showEvidence();
}

function showEvidence() {
  if (!state.chosen) return fill($("evidence"), make("p.quiet", {}, "Choose a span or a mention to see why it was found."));
  const { tag, place } = state.chosen;
  const details = [
    tag.core && `Looked for “${tag.core}”.`,
    tag.source && tag.source !== "vocabulary" && `Proposed by ${tag.source}.`,
    place.corrected && "Set by your correction.",
  ].filter(Boolean);
  const style = place.doubtful ? styleOf(tag) : (place.kind ?? tag.origin);
  fill(
    $("evidence"),
    make(`h2.${style}`, {}, isolated(tag.name), make("span.score", {}, placeScore(place))),
    make("p.quiet", {}, `${finding(tag, place)} at `, timeLink(cueOf(place), placeTime(place)), `. ${details.join(" ")}`),
    place.text && make(`blockquote.${place.kind}`, {}, make("q", { dir: "auto" }, place.text)),
    place.kind === "said" ? wayToHear(place) : videoFigure(place) || keyframeFigure(place),
    voters(place),
    markButtons(),
  );
}

function finding(tag, { kind, doubtful }) {
  if (kind) return doubtful ? `Perhaps ${kind}` : { said: "Said", written: "Written" }[kind];
  if (doubtful) return tag.verdict === "unsure" ? "Perhaps seen" : "Never seen; its nearest miss";
  return tag.origin === "video" ? "Seen" : "Suggested";
}

function wayToHear(mention) {
  const { silent, link } = state.video;
  if (player && !silent) {
    return make("p.hear", {}, make("button", { type: "button", onclick: () => playMention(mention) }, "▶ Hear it"));
  }
  const cause = silent ? "This copy of the video has no sound. " : "The video cannot be played here. ";
  return make("p.hear.quiet", {}, cause, link && timeLink(cueOf(mention), "Hear it on its site"));
}

function keyframeFigure(place) {
  const { keyframes, pictures } = state.video;
  const src = pictures[place.keyframe];
  if (!src) return null;
  const image = make("img", { src, alt: place.kind ? "A keyframe with the words" : "The keyframe that scored best" });
  image.onload = () => {
    const shape = image.naturalWidth / image.naturalHeight;
    image.parentNode.style.setProperty("--shape", shape);
    if (place.kind && place.region) outline(image.nextSibling, withoutBars(place.region, shape));
  };
  return figure(image, `${place.kind ? "Keyframe" : "Best keyframe"}, ${clock(keyframes[place.keyframe].time, 1)}`, place);
}

/** A mention's region is of the whole frame. A keyframe of another `shape` is the middle of that frame. */
function withoutBars(region, shape) {
  const wider = shape / (state.video.shape ?? shape);
  const zoom = [Math.max(1, 1 / wider), Math.max(1, wider)];
  return region.map((side, n) => 0.5 + (side - 0.5) * zoom[n % 2]);
}

/** Written words are shown from the video if it plays. They can come and go between two keyframes. */
function videoFigure(place) {
  if (place.kind !== "written" || !player?.videoWidth) return null;
  const [time, { videoWidth: width, videoHeight: height }] = [(place.start + place.end) / 2, player];
  const canvas = make("canvas", { width, height, role: "img", ariaLabel: "A frame with the words" });
  const reader = make("video", { src: player.src });
  const { browserStart } = state.video;
  reader.onloadeddata = () => (reader.currentTime = browserStart + time);
  reader.onseeked = () => {
    canvas.getContext("2d").drawImage(reader, 0, 0, width, height);
    reader.removeAttribute("src");
    reader.load(); // frees its decoder
  };
  const shown = figure(canvas, `Frame, ${clock(time, 1)}`, place);
  shown.style.setProperty("--shape", width / height);
  return shown;
}

function figure(picture, name, place) {
  const region = place.region && make("span.region");
  if (region) outline(region, place.region);
  const caption = [name, region && (place.kind ? ", and where the words are" : ", and the region that scored highest")];
  const frame = make("div.frame", {}, picture, region);
  return make("figure", {}, make("div.mount", {}, frame), make("figcaption.quiet", {}, caption));
}

function outline(element, [left, top, right, bottom]) {
  element.style.inset = [top, 1 - right, 1 - bottom, left].map(percent).join(" ");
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
