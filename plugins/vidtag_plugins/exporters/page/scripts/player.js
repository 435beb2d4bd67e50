// The video, or its keyframes where it cannot be played.

/** A seek lands this far past a start, so that rounding cannot show the frame before a cut. */
const NUDGE = 0.01;

let player = null;

function showPlayer() {
  const { sources, pictures } = state.video;
  if (!sources.length) return showStandIn("The video’s file was not found");
  const video = make("video", { controls: true, playsInline: true, preload: "metadata" });
  const giveUp = () => player === video && showStandIn("This browser cannot play the file, or it has moved");
  if (pictures.length) video.poster = pictures[0];
  video.append(...sources.map((src) => make("source", { src })));
  video.lastChild.onerror = giveUp;
  video.onerror = () => video.error && giveUp();
  video.onloadedmetadata = () => video.videoWidth || giveUp(); // only its sound can be decoded
  video.ontimeupdate = () => player === video && moveTo(video.currentTime);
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
  if (player) player.currentTime = time + NUDGE;
  moveTo(time + NUDGE);
}

function togglePlay() {
  if (player?.paused) player.play().catch(() => {}); // a pause may interrupt it
  else player?.pause();
}

/** Brings everything that follows the playhead to `time`. */
function moveTo(time) {
  state.time = time;
  if ($("stand-in")) $("stand-in").src = state.video.pictures[keyframeAt(time)];
  if ($("watch") && state.video.link) fill($("watch"), timeLink(time, `Watch from ${clock(time)}`));
  movePlayhead();
  markCurrentShot();
}
