// The video, or its keyframes where it cannot be played.

/** A seek lands this far past a start, so that rounding cannot show the frame before a cut. */
const NUDGE = 0.01;

/** A mention plays from this many seconds before it, as word times are rough and the ear needs a moment. */
const LEAD_IN = 1;

let player = null;

/** Browsers give one error code for a missing file and an unknown format. Only the message tells them apart. */
const FILE_IS_MISSING = /Format error|Failed to open/;

function showPlayer() {
  const shown = state.video;
  const sources = [...shown.sources];
  if (!sources.length) return showStandIn("The video’s file was not found");
  const video = make("video", { controls: true, playsInline: true, preload: "metadata", src: sources.shift() });
  const giveUp = () => player === video && showStandIn("This browser cannot play the file, or it has moved");
  if (shown.pictures.length) video.poster = shown.pictures[0];
  video.onerror = () => {
    if (!FILE_IS_MISSING.test(video.error.message)) shown.foundAt ??= video.src;
    if (sources.length && !video.readyState) video.src = sources.shift();
    else giveUp();
  };
  video.onloadedmetadata = () => {
    shown.foundAt = video.src;
    if (player !== video) return;
    if (!video.videoWidth) showStandIn("This browser can play only the file’s sound", video);
    else if (state.chosen?.place.kind === "written") showEvidence(); // its picture may come from the video
  };
  video.ontimeupdate = () => player === video && moveTo(video.currentTime - shown.browserStart);
  video.onplay = function follow() {
    video.ontimeupdate();
    if (!video.paused) requestAnimationFrame(follow);
  };
  fill($("screen"), (player = video));
}

/** `sound` is the video, if it can still be heard. */
function showStandIn(cause, sound = null) {
  player = sound;
  sound?.removeAttribute("poster");
  const pictured = state.video.pictures.length > 0;
  fill(
    $("screen"),
    pictured && make("img", { id: "stand-in", alt: "The keyframe at the playhead" }),
    sound,
    make("p.caption", {}, `${cause}${pictured ? ", so keyframes stand in" : ""}. `, make("span", { id: "watch" })),
  );
  moveTo(state.time);
  if (state.chosen?.place.kind) showEvidence(); // it says whether the mention can be heard
}

function seek(time) {
  if (player) player.currentTime = state.video.browserStart + time + NUDGE;
  moveTo(time + NUDGE);
}

/** Where the video goes for a place. */
const cueOf = ({ kind, start }) => (kind ? Math.max(0, start - LEAD_IN) : start);

function playMention(mention) {
  seek(cueOf(mention));
  if (player && mention.kind === "said") player.muted = false;
  if (player?.paused) togglePlay();
}

function togglePlay() {
  if (player?.paused) player.play().catch(() => {}); // a pause may interrupt it
  else player?.pause();
}

/** Brings everything that follows the playhead to `time`. */
function moveTo(time) {
  state.time = time;
  if ($("stand-in")) {
    const { pictures, keyframes, excerpt, tags } = state.video;
    $("stand-in").src = pictures[keyframeAt(time)];
    const isPictured = covers(keyframes, time) || tags.some((tag) => covers(tag.found, time));
    $("stand-in").hidden = excerpt && !isPictured;
  }
  if ($("watch") && state.video.link) fill($("watch"), timeLink(time, `Watch from ${clock(time)}`));
  movePlayhead();
  markCurrentShot();
}
