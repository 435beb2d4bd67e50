// The video, or its keyframes where it cannot be played.

/** A seek lands this far past a start, so that rounding cannot show the frame before a cut. */
const NUDGE = 0.01;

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
    if (!video.videoWidth) giveUp(); // only its sound can be decoded
  };
  video.ontimeupdate = () => player === video && moveTo(video.currentTime - shown.browserStart);
  video.onplay = function follow() {
    video.ontimeupdate();
    if (!video.paused) requestAnimationFrame(follow);
  };
  fill($("screen"), (player = video));
}

function showStandIn(cause) {
  player = null;
  const pictured = state.video.pictures.length > 0;
  fill(
    $("screen"),
    pictured && make("img", { id: "stand-in", alt: "The keyframe at the playhead" }),
    make("p.caption", {}, `${cause}${pictured ? ", so keyframes stand in" : ""}. `, make("span", { id: "watch" })),
  );
  moveTo(state.time);
}

function seek(time) {
  if (player) player.currentTime = state.video.browserStart + time + NUDGE;
  moveTo(time + NUDGE);
}

function togglePlay() {
  if (player?.paused) player.play().catch(() => {}); // a pause may interrupt it
  else player?.pause();
}

/** Brings everything that follows the playhead to `time`. */
function moveTo(time) {
  state.time = time;
  if ($("stand-in")) {
    const { pictures, excerpt, tags } = state.video;
    $("stand-in").src = pictures[keyframeAt(time)];
    $("stand-in").hidden = excerpt && !tags.some((tag) => covers(tag.found, time)); // it has no picture of then
  }
  if ($("watch") && state.video.link) fill($("watch"), timeLink(time, `Watch from ${clock(time)}`));
  movePlayhead();
  markCurrentShot();
}
