// Each tag's `spans` and `verdict` at the viewer's threshold. `found` holds those of the result itself.

function applyThreshold() {
  const { video, threshold } = state;
  const thresholds = { video: threshold, suggested: suggestionThreshold() };
  for (const tag of video.tags) {
    tag.spans = threshold === video.thresholds.video ? tag.found : spansAt(tag, thresholds[tag.origin]);
    tag.verdict = verdictOf(tag);
  }
}

/** Suggestions have a threshold of their own. It moves with the slider, and meets it at both ends. */
function suggestionThreshold() {
  const { thresholds, range } = state.video;
  const end = state.threshold < thresholds.video ? range.low : range.high;
  const moved = (state.threshold - thresholds.video) / (end - thresholds.video) || 0;
  return thresholds.suggested + moved * (end - thresholds.suggested);
}

function spansAt(tag, threshold) {
  if (tag.best === null) return tag.found.filter((span) => span.corrected || span.score >= threshold);
  const corrected = tag.found.filter((span) => span.corrected);
  const evidence = new Map(tag.found.map((span) => [span.keyframe, span]));
  const spans = [];
  for (const [keyframe, score] of tag.scores) {
    const { time, start, end } = state.video.keyframes[keyframe];
    if (score < threshold || covers(corrected, time)) continue;
    const { region, photos } = evidence.get(keyframe) ?? {};
    let span = { start, end, score, keyframe, region, photos };
    if (spans.at(-1)?.end >= start) {
      const earlier = spans.pop();
      span = { ...(earlier.score >= score ? earlier : span), start: earlier.start, end };
    }
    spans.push(span);
  }
  return [...spans, ...corrected].sort(byStart);
}

const covers = (spans, time) => spans[indexAt(spans, time)]?.end > time;

/** The span around the tag's best keyframe, though it is below the threshold. */
function nearestMiss(tag) {
  const [span] = spansAt(tag, tag.best);
  return span && { ...span, doubtful: true };
}

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

const passesFilter = (tag) => folded(`${tag.name}\n${tag.core ?? ""}`).includes(folded(state.filter.trim()));

/** The keyframe that stands for a time, as an index. */
const keyframeAt = (time) => Math.max(0, indexAt(state.video.keyframes, time));
