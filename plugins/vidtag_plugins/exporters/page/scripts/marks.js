// The viewer's marks, and the CSV file that `vidtag correct` and `vidtag evaluate` read.

const VERDICTS = ["right", "wrong"];
const QUESTIONS = { seen: "Is it on screen?", said: "Is it said?", written: "Is it written?" };

/** From a place's `[video number, tag, start, end, kind]`, as JSON, to "right" or "wrong". */
const marks = new Map();
let unsaved = false;

const markKey = ({ tag, place }) =>
  JSON.stringify([content.videos.indexOf(state.video), tag.name, place.start, place.end, kindOf(place)]);
const markOf = (found) => marks.size && marks.get(markKey(found));

function markButtons() {
  const buttons = Object.entries({ right: "✓ Right", wrong: "✕ Wrong" }).map(([verdict, text]) => {
    const ariaPressed = String(markOf(state.chosen) === verdict);
    return make("button", { id: verdict, type: "button", ariaPressed, onclick: () => mark(verdict) }, text);
  });
  return make("p.row.marks", {}, make("span.quiet", {}, QUESTIONS[kindOf(state.chosen.place)]), buttons);
}

/** Marks the chosen place, or takes the same mark back. */
function mark(verdict) {
  if (!state.chosen) return;
  if (markOf(state.chosen) === verdict) marks.delete(markKey(state.chosen));
  else marks.set(markKey(state.chosen), verdict);
  for (const id of VERDICTS) $(id).ariaPressed = String(markOf(state.chosen) === id);
  unsaved = marks.size > 0;
  Object.assign($("save"), { hidden: !marks.size, textContent: `Save ${counted(marks.size, "mark")}` });
  decoratePlaces();
}

/** As in the CSV export, an apostrophe keeps a spreadsheet from running text as a formula. */
function cell(value) {
  if (typeof value === "number") return value;
  return `"${value.replace(/^(?=\s*[=+\-@'])/, "'").replaceAll('"', '""')}"`;
}

/** How the CSV names a video. The page holds no absolute path, but the browser knows where it found the file. */
function videoPath({ name, fetched, foundAt }) {
  if (fetched || !foundAt?.startsWith("file:")) return name;
  const { host, pathname } = new URL(foundAt);
  try {
    return (host && `//${host}`) + decodeURIComponent(pathname).replace(/^\/(?=[A-Za-z]:)/, "");
  } catch {
    return name; // the path is not UTF-8
  }
}

$("save").onclick = () => {
  const rows = [...marks].map(([key, verdict]) => {
    const [video, tag, start, end, kind] = JSON.parse(key);
    return [videoPath(content.videos[video]), tag, start, end, verdict, kind].map(cell).join(",");
  });
  const text = `\ufeff${["video,tag,start,end,verdict,kind", ...rows].join("\r\n")}\r\n`;
  make("a", { href: URL.createObjectURL(new Blob([text], { type: "text/csv" })), download: "marks.csv" }).click();
  unsaved = false;
};

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
