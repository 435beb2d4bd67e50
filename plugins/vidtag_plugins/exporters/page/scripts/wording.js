// Counts, times and scores as people read them.
// A place is `{kind, start, end, score}`: a span if its kind is "seen", and otherwise a mention.

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

const dotted = (...texts) => texts.filter(Boolean).join(" · ");

/** A half goes to the even side, as in Python, so that the page and the terminal give the same figures. */
const rounded = (number) => (Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number));

function clock(seconds, decimals = 0) {
  const date = new Date(rounded(seconds * 10 ** decimals) * 10 ** (3 - decimals));
  const hours = Math.floor(date / 3_600_000);
  const rest = date.toISOString().slice(14, decimals ? 20 + decimals : 19);
  return hours ? `${hours}:${rest}` : rest.replace(/^0/, "");
}

const rangeText = ({ start, end }) => `${clock(start, 1)}–${clock(end, 1)}`;

const placeTime = (place) => (place.kind === "said" ? clock(place.start, 1) : rangeText(place));

function numberText(number, scale) {
  if (scale === "probability") return `${rounded(number * 100)}%`;
  return scale === "votes" ? counted(Number(number.toFixed(1)), "vote") : number.toFixed(3);
}

/** A model is never certain. */
const scoreText = (score, scale) => numberText(scale === "probability" ? Math.min(score, 0.99) : score, scale);

/** A mention's score is a probability on any `scale`. */
function placeScore({ kind, score, corrected }, scale) {
  if (corrected) return "yours";
  return score === undefined ? "" : scoreText(score, kind === "seen" ? scale : "probability");
}
