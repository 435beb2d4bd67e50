// The video or, where it cannot be played, a picture and the reason. The page defines `standInPicture()`.

/** A seek lands this far past a start, so that rounding cannot show the frame before a cut. */
const NUDGE = 0.01;

/** A mention plays from this many seconds before it, as word times are rough and the ear needs a moment. */
const LEAD_IN = 1;

/** Browsers give one error code for a missing file and an unknown format. Only the message tells them apart. */
const FILE_IS_MISSING = /Format error|Failed to open|Request failed|^404/;

/** The shown video's `{element, trouble}`, or null while its file is being looked for. */
const shownFile = () => (state.file?.video === state.video ? state.file : null);

/** The video element, if it can at least be heard. */
const player = () =>
  shownFile() && [undefined, "sound only"].includes(state.file.trouble) ? state.file.element : null;

const isAnotherFile = (file) => ["replaced", "other length"].includes(file?.trouble);

// The changes of state that move the video.
const seekTo = (time) => ({ time: time + NUDGE, cue: { time } });
const playFrom = (time) => ({ time: time + NUDGE, cue: { time, plays: true } });

/** Where the video goes for a place. */
const startOf = ({ kind, start }) => (kind === "seen" ? start : Math.max(0, start - LEAD_IN));

function togglePlay() {
  if (player()?.paused)
    player()
      .play()
      .catch(() => {}); // a pause may interrupt it
  else player()?.pause();
}

/** The first of the video's files that plays, or else what is wrong with the first that exists. */
async function findFile(video) {
  const faulty = [];
  for (const source of video.sources) {
    const file = await openFile(video, source);
    if (!file.trouble || file.trouble === "sound only") return file;
    if (file.trouble !== "missing") faulty.push(file);
  }
  return faulty[0] ?? { video, trouble: video.replaced ? "replaced" : "missing" };
}

function openFile(video, src) {
  const element = make("video", { controls: true, playsInline: true, preload: "metadata", src });
  return new Promise((resolve) => {
    const done = (trouble) => resolve({ video, element, trouble });
    element.onerror = () => done(FILE_IS_MISSING.test(element.error.message) ? "missing" : "unplayable");
    element.onloadedmetadata = () => {
      const [least, most] = video.lengths ?? [0, Infinity];
      const isUnknown = !element.duration || element.duration === Infinity;
      if (!isUnknown && (element.duration < least || element.duration > most)) done("other length");
      else done(element.videoWidth ? undefined : "sound only");
    };
  });
}

function showFile(file) {
  const { video, element } = file;
  if (video !== state.video) return;
  update({ file, foundAt: { ...state.foundAt, [video.key]: isAnotherFile(file) ? null : (element?.src ?? null) } });
  if (!element) return;
  element.onerror = () => showFile({ ...file, trouble: "unplayable" });
  element.ontimeupdate = () => element === player() && update({ time: element.currentTime - video.browserStart });
  element.onplay = function follow() {
    element.ontimeupdate();
    if (!element.paused) requestAnimationFrame(follow);
  };
}

function troubleInWords(file) {
  const { name, fetched, duration } = file.video;
  const named = fetched ? "vidtag’s copy of the video" : `“${name}”`;
  const playAnyway = () => showFile({ ...file, trouble: undefined });
  switch (file.trouble) {
    case "missing":
      return fetched ? `${named} is not here.` : `${named} was not found. Put it beside this page, and reload.`;
    case "unplayable":
      return `This browser cannot play ${named}. Open it in a video player at these times.`;
    case "sound only":
      return `This browser can play only the sound of ${named}.`;
    case "replaced":
      return `${named} is now a different file from the one that was analysed, so it is not played.`;
    case "other length":
      return [
        `${named} seems to be a different file from the one that was analysed: `,
        `it lasts ${clock(file.element.duration, 1)}, not ${clock(duration, 1)}. `,
        make("button.plain", { type: "button", onclick: playAnyway }, "Use it anyway"),
      ];
  }
}

draws(() => state.video && findFile(state.video).then(showFile));

draws(function screen() {
  const file = shownFile();
  const isPlayed = file && !file.trouble;
  fill(
    $("screen"),
    !isPlayed && make("img", { id: "stand-in", alt: "A keyframe in place of the video" }),
    player(),
    file?.trouble && make("p.caption", {}, troubleInWords(file), " ", make("span", { id: "watch" })),
  );
});

draws(function picture() {
  const { video, cue } = state;
  if (!video) return;
  if (shownFile() && !state.file.trouble) {
    const poster = !cue && standInPicture(); // a video often starts in black
    if (poster && !player().poster) player().poster = poster;
    return;
  }
  const src = standInPicture();
  Object.assign($("stand-in"), src && { src }, { hidden: !src });
  if ($("watch") && video.link) fill($("watch"), timeLink(video, state.time, `Watch from ${clock(state.time)}`));
});

draws(function followCue() {
  const [element, { cue }] = [player(), state];
  if (!element || !cue) return;
  element.currentTime = state.video.browserStart + cue.time + NUDGE;
  if (cue.plays && element.paused) togglePlay();
});
