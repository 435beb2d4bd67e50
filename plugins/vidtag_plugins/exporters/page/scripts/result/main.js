// The state in which a video opens, and the choice among several.

/** The part of the state that belongs to one video. */
const opening = (video) => ({
  video,
  thresholds: video.thresholds, // by origin
  choice: null, // `{tag, kind, start, time}`
  time: 0, // of the playhead
  cue: null, // the latest `{time, plays}` that the video was sent to
  filter: "",
  zoom: 0,
});

function chooseFirst() {
  const { tag } = lanes().find(({ tag }) => tag.places.some(isEvidence)) ?? lanes()[0] ?? {};
  const place = tag && firstPlace(tag);
  // An excerpt has no picture of the video's start.
  if (tag) update({ choice: choiceOf(tag, place), ...(place && state.video.excerpt && seekTo(startOf(place))) });
  revealChoice();
}

/** The keyframe at the playhead. An excerpt has none for most times. */
function standInPicture() {
  const { video, time } = state;
  const isPictured = rangeAt(video.keyframes, time) || video.tags.some((tag) => rangeAt(tag.found, time));
  return video.excerpt && !isPictured ? undefined : video.pictures[Math.max(0, indexAt(video.keyframes, time))];
}

function videoButton(video) {
  const src = video.pictures[video.tags.flatMap((tag) => tag.found)[0]?.keyframe ?? 0];
  const onclick = () => {
    update(opening(video));
    chooseFirst();
  };
  const picture = src && make("img", { src, alt: "", loading: "lazy" });
  return make("button", { type: "button", title: video.name, onclick }, picture, isolated(video.title));
}

fill($("videos"), content.videos.map(videoButton)).hidden = content.videos.length < 2;

draws(function currentVideo() {
  content.videos.forEach((video, n) => ($("videos").children[n].ariaCurrent = String(video === state.video)));
});

update({
  ...opening(content.videos[0]),
  file: null, // what the browser made of the video's file
  foundAt: {}, // by video key, the address of its file
  copied: null, // the tag list as it was last copied
  viewWidth: viewWidth(), // of the tracks, in pixels
  ...storedState(), // `marks` and `ticks`
});
chooseFirst();
