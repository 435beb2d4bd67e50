// The picture on the evidence card, with the region that matched.

/** The latest figure. The card is drawn again at each step of a slider, and a frame is slow to fetch. */
let latestFigure = {};

function figureOf(place) {
  if (place.kind === "said") return null;
  const isFromVideo = place.kind === "written" && Boolean(player()?.videoWidth);
  const key = JSON.stringify([state.video.key, isFromVideo && place.start, place.kind, place.keyframe, place.region]);
  if (key !== latestFigure.key)
    latestFigure = { key, element: isFromVideo ? videoFigure(place) : keyframeFigure(place) };
  return latestFigure.element;
}

function keyframeFigure(place) {
  const { keyframes, pictures, shape: videoShape } = state.video;
  const src = pictures[place.keyframe];
  if (!src) return null;
  const isWritten = place.kind === "written";
  const image = make("img", { src, alt: isWritten ? "A keyframe with the words" : "The keyframe that scored best" });
  image.onload = () => {
    const shape = image.naturalWidth / image.naturalHeight;
    image.parentNode.style.setProperty("--shape", shape);
    if (isWritten && place.region) outline(image.nextSibling, withoutBars(place.region, shape / (videoShape ?? shape)));
  };
  return figure(image, `Keyframe at ${clock(keyframes[place.keyframe].time, 1)}`, place);
}

/** A mention's region is of the whole frame. A keyframe that is `wider` in shape is the middle of that frame. */
function withoutBars(region, wider) {
  const zoom = [Math.max(1, 1 / wider), Math.max(1, wider)];
  return region.map((side, n) => 0.5 + (side - 0.5) * zoom[n % 2]);
}

/** Written words are shown from the video if it plays. They can come and go between two keyframes. */
function videoFigure(place) {
  const { videoWidth: width, videoHeight: height, src } = player();
  const time = (place.start + place.end) / 2;
  const canvas = make("canvas", { width, height, role: "img", ariaLabel: "A frame with the words" });
  const reader = make("video", { src, preload: "auto" });
  const { browserStart } = state.video;
  reader.onloadedmetadata = () => (reader.currentTime = browserStart + time);
  reader.onseeked = () => {
    canvas.getContext("2d").drawImage(reader, 0, 0, width, height);
    reader.removeAttribute("src");
    reader.load(); // frees its decoder
  };
  const shown = figure(canvas, `Frame at ${clock(time, 1)}`, place);
  shown.style.setProperty("--shape", width / height);
  return shown;
}

function figure(picture, name, place) {
  const region = place.region && make("span.region");
  if (region) outline(region, place.region);
  const caption = [name, region && (place.kind === "written" ? ", and the words" : ", and its best region")];
  const frame = make("div.frame", {}, picture, region);
  return make(`figure.${place.kind}`, {}, make("div.mount", {}, frame), make("figcaption.quiet", {}, caption));
}

function outline(element, [left, top, right, bottom]) {
  element.style.inset = [top, 1 - right, 1 - bottom, left].map(percent).join(" ");
}
