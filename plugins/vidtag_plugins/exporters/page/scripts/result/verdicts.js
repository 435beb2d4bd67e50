// Each tag's places and verdict under the viewer's thresholds and marks, by the rules of verdicts.py.

const BORDERLINE = 0.75;
const VERDICTS = { seen: "seen", mentioned: "mentioned", unsure: "unsure", "not-seen": "absent", filtered: "filtered" };

/** The video's tags, each with its `number`, `verdict`, `nearestMiss`, and `places` in time order. */
const tags = derived(() => {
  const { video, thresholds } = state;
  const own = marks().filter((mark) => mark.video === video.key);
  return video.tags.map((tag, number) => {
    const about = own.filter((mark) => tag.keys.includes(mark.key));
    return { ...tag, number, ...judged(tag, thresholds[tag.origin], about, video) };
  });
});

const ownTags = () => tags().filter((tag) => tag.origin === "video");

const isFound = (tag) => tag.verdict === "seen" || tag.verdict === "mentioned";

/** In the result's order. */
const suggestions = () => tags().filter((tag) => tag.origin === "suggested" && isFound(tag));

function judged(tag, threshold, marks, video) {
  const { keyframes } = video;
  const isAsGiven = threshold === video.thresholds[tag.origin];
  const corrections = [...tag.corrections, ...marks];
  const spans = isAsGiven ? tag.found : spansAt(tag, threshold, keyframes);
  let places = [...spans, ...tag.mentions, ...tag.possible];
  for (const correction of corrections) places = withCorrection(places, correction, tag, keyframes);

  const miss = nearestMiss(tag, corrections, keyframes);
  if (tag.origin === "video" && isBorderline(miss, threshold, video)) places.push(miss);
  // An older result was decided by older rules, and stands until the viewer changes something.
  const verdict = isAsGiven && !marks.length ? tag.given : verdictOf(tag, places);
  const shown = places.filter((place) => !place.doubtful || verdict === "unsure");
  return { verdict, nearestMiss: miss, places: shown.sort(byStart) };
}

function isBorderline(miss, threshold, { scale, unsure }) {
  if (scale !== "probability" || !miss?.score) return false;
  return Math.min(BORDERLINE * threshold, unsure ?? 1) <= miss.score && miss.score < threshold;
}

function verdictOf({ checked, general }, places) {
  const evidence = places.filter(isEvidence);
  if (evidence.some((place) => place.kind === "seen")) return "seen";
  if (evidence.length) return "mentioned";
  if (places.some((place) => place.doubtful)) return "unsure";
  const absenceCounts = (checked.includes("seen") || checked.includes("said")) && !general;
  return absenceCounts ? "not-seen" : "filtered";
}

/** The class that gives a tag its colour. */
const styleOf = (tag) => (tag.origin === "suggested" ? "suggested" : VERDICTS[tag.verdict]);

/** Why a tag is absent or filtered. It names only what was looked through. */
function remarkOn({ origin, verdict, reason, checked }) {
  if (origin === "suggested" || !["not-seen", "filtered"].includes(verdict)) return "";
  if (verdict === "filtered") return reason;
  const [last, ...others] = checked.toReversed();
  return `never ${others.length ? `${others.reverse().join(", ")} or ` : ""}${last ?? "found"}`;
}
