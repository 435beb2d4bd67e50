// Verdicts, by the rules of vidtag/scoring/verdicts.py, and the groups in which they are shown.

const BORDERLINE = 0.75;

function verdictOf(tag) {
  if (tag.spans.length) return "seen";
  if (tag.mentions.length) return "mentioned";
  // An older result was decided by older rules, and stands until the slider moves.
  if (state.threshold === state.video.thresholds.video) return tag.given;
  if (tag.possible.length || isBorderline(tag)) return "unsure";
  const absenceCounts = (tag.checked.includes("seen") || tag.checked.includes("said")) && !tag.general;
  return absenceCounts ? "not-seen" : "filtered";
}

function isBorderline({ origin, best }) {
  const { video, threshold } = state;
  if (origin !== "video" || video.scale !== "probability" || !best) return false;
  return Math.min(BORDERLINE * threshold, video.unsure ?? 1) <= best && best < threshold;
}

/** The video's own tags by verdict, and the suggestions that have evidence. */
function groups() {
  const { tags } = state.video;
  const own = (verdict) => tags.filter((tag) => tag.origin === "video" && tag.verdict === verdict);
  return {
    seen: own("seen"),
    mentioned: own("mentioned"),
    unsure: own("unsure"),
    unseen: own("not-seen").sort((one, other) => other.checked.includes("seen") - one.checked.includes("seen")),
    filtered: own("filtered"),
    suggested: tags.filter((tag) => tag.origin === "suggested" && isFound(tag)),
  };
}

const isFound = (tag) => tag.spans.length + tag.mentions.length > 0;

/** The class that gives a tag its colour. */
function styleOf(tag) {
  if (tag.origin === "suggested") return "suggested";
  return { seen: "video", "not-seen": "unseen" }[tag.verdict] ?? tag.verdict;
}

/** How the terminal words a tag that is nowhere. It names only what was looked through. */
function absence({ checked }) {
  const [heading, negation] = checked.includes("seen") ? ["Never seen", "nor"] : ["Not found", "never"];
  const inWords = checked.filter((kind) => kind !== "seen").join(" or ");
  return { heading, remark: inWords && `${negation} ${inWords}` };
}

/** What a tag's lane shows, in time order. For an unsure tag, that is where to look. */
function placesOf(tag) {
  if (tag.verdict !== "unsure") return [...tag.spans, ...tag.mentions].sort(byStart);
  return [...tag.possible, isBorderline(tag) && nearestMiss(tag)].filter(Boolean).sort(byStart);
}
