// A tag's places at a threshold and under corrections, by the rules of spans.py and corrected_ranges.py.
// A place may be `doubtful` (only where to look), or `corrected` (the user's), and then also `denied`.

const SLIVER = 0.051;

const byStart = (one, other) => one.start - other.start;

const isEvidence = (place) => !place.doubtful && !place.denied;

const holds = ({ start, end }, time) => start <= time && time < end;

/** The index of the last of the ordered `ranges` that starts by `time`, or -1. */
function indexAt(ranges, time) {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranges[middle].start <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The one of the ordered `ranges` that holds the time, if any. */
function rangeAt(ranges, time) {
  const range = ranges[indexAt(ranges, time)];
  return range && holds(range, time) ? range : undefined;
}

/** The tag's scores as `[row, score]`, in time order. */
const scoresOf = (tag) => Object.entries(tag.scores).map(([row, score]) => [Number(row), score]);

/** The stretches whose keyframes reach the threshold, joined where they touch. */
function spansAt(tag, threshold, keyframes) {
  // Another program's result may have spans without the scores behind them.
  if (!scoresOf(tag).length) return tag.found.filter((span) => span.corrected || span.score >= threshold);
  const spans = [];
  for (const [keyframe, score] of scoresOf(tag)) {
    if (score < threshold) continue;
    const { start, end } = keyframes[keyframe];
    const earlier = spans.at(-1);
    if (earlier?.end >= start) Object.assign(earlier, { end }, score > earlier.score && { score, keyframe });
    else spans.push({ kind: "seen", start, end, score, keyframe });
  }
  return spans;
}

/** The rows of the keyframes in the range or, if it falls between them, of those that stand for it. */
function rowsWithin(range, keyframes) {
  const rows = [];
  for (let row = Math.max(0, indexAt(keyframes, range.start)); keyframes[row]?.start < range.end; row++) {
    if (overlaps(keyframes[row], range)) rows.push(row);
  }
  const inside = rows.filter((row) => holds(range, keyframes[row].time));
  return inside.length ? inside : rows;
}

/** The span with the best keyframe of its own range, and that keyframe's score. */
function withOwnKeyframe(span, tag, keyframes) {
  const scoreOf = (row) => tag.scores[row] ?? -Infinity;
  const rows = rowsWithin(span, keyframes);
  const keyframe = rows.reduce((best, row) => (scoreOf(row) > scoreOf(best) ? row : best), rows[0]);
  return { ...span, keyframe, score: tag.scores[keyframe] ?? span.score };
}

/** The parts of the place before and after the range. */
function outside(place, range) {
  const before = { ...place, end: Math.min(place.end, range.start) };
  const after = { ...place, start: Math.max(place.start, range.end) };
  return [before, after].filter((part) => part.end - part.start > SLIVER);
}

/** The places as the correction has them within its range, and as they were elsewhere. */
function withCorrection(places, correction, tag, keyframes) {
  const { kind, start, end, present } = correction;
  const isTouched = (place) => place.kind === kind && overlaps(place, correction);
  const touched = places.filter(isTouched);
  // A mention keeps its words.
  const { text, region, keyframe } = (kind !== "seen" && touched[0]) || {};
  const stated = { kind, start, end, text, region, keyframe, correction, corrected: true, denied: !present };
  const changed = [...touched.flatMap((place) => outside(place, correction)), stated];
  const pictured = kind === "seen" ? changed.map((span) => withOwnKeyframe(span, tag, keyframes)) : changed;
  const all = [...places.filter((place) => !isTouched(place)), ...pictured];
  const isMentioned = all.some((place) => place.kind !== "seen" && isEvidence(place));
  return isMentioned ? all.filter((place) => !place.doubtful) : all;
}

/** The stretch of the best keyframe that no correction has ruled on. */
function nearestMiss(tag, corrections, keyframes) {
  const ranges = corrections.filter((correction) => correction.kind === "seen");
  const open = scoresOf(tag).filter(([row]) => !ranges.some((range) => holds(range, keyframes[row].time)));
  if (!open.length) return undefined;
  const [keyframe, score] = open.reduce((best, each) => (each[1] > best[1] ? each : best));
  return { ...stretchOf(keyframes[keyframe], keyframes[keyframe].time, ranges), keyframe, score };
}

/** The part of a keyframe's stretch, around `time`, that lies between the `taken` ranges. */
function stretchOf(keyframe, time, taken) {
  const start = Math.max(keyframe.start, ...taken.map((range) => range.end).filter((end) => end <= time));
  const end = Math.min(keyframe.end, ...taken.map((range) => range.start).filter((start) => start > time));
  return { kind: "seen", start, end, doubtful: true };
}
