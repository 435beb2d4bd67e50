// The viewer's marks: how they are made, kept and listed, and the CSV file that `vidtag correct` reads.
// A mark is `{video, tag, key, kind, start, end, present}`, and the newest comes last.
// The page defines `isOnThisPage(mark)`, `isRecorded(mark)` and `showMark(mark)`.

const QUESTIONS = { seen: "Is it here?", said: "Is it said here?", written: "Is it written here?" };

/** Some browsers give all local files one store. */
const STORAGE_KEY = `vidtag ${location.pathname}`;

/** An earlier page at this path may have left marks of other videos or tags. They are kept, but not shown. */
const marks = derived(() => state.marks.filter(isOnThisPage));

const videoOf = (mark) => content.videos.find((video) => video.key === mark.video);

const overlaps = (one, other) => one.start < other.end && other.start < one.end;

/** What the browser has kept, without the marks that the page now has as corrections. */
function storedState() {
  try {
    const { marks, ticks } = JSON.parse(localStorage.getItem(STORAGE_KEY));
    return { marks: marks.filter((mark) => !isRecorded(mark)), ticks: [...ticks] };
  } catch {
    return { marks: [], ticks: [] }; // there is nothing yet, or the browser refuses
  }
}

const isStored = derived(() => {
  const { marks, ticks } = state;
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ marks, ticks }));
    return true;
  } catch {
    return false;
  }
});

/** The marks with a new one, and without those that it overrides in full. */
function withMark(mark) {
  const isAboutTheSame = (other) => ["video", "key", "kind"].every((name) => other[name] === mark[name]);
  const isOverridden = (other) => isAboutTheSame(other) && mark.start <= other.start && other.end <= mark.end;
  return [...state.marks.filter((other) => !isOverridden(other)), mark];
}

const withoutMark = (mark) => state.marks.filter((other) => other !== mark);

/** The question, with Yes and No. `given` is true, false, or undefined if there is no answer yet. */
function question(id, kind, given, answer) {
  const button = (present, word) => {
    const properties = { id: `${id}${word}`, type: "button", ariaPressed: String(given === present) };
    return make(`button.${word}`, { ...properties, onclick: () => answer(present) }, capitalised(word));
  };
  return make("p.row.question", {}, make("span", {}, QUESTIONS[kind]), button(true, "yes"), button(false, "no"));
}

function listedMark(mark) {
  const said = `${mark.present ? "is" : "is not"} ${mark.kind} at ${placeTime(mark)}`;
  const where = content.videos.length > 1 && [" in ", isolated(videoOf(mark).title)];
  return make(
    `li.${mark.present ? "yes" : "no"}`,
    {},
    make("button.plain", { type: "button", onclick: () => showMark(mark) }, isolated(mark.tag), ` ${said}`, where),
    make("button.plain.quiet", { type: "button", onclick: () => update({ marks: withoutMark(mark) }) }, "Take back"),
  );
}

draws(function markList() {
  fill($("mark-list"), marks().map(listedMark).reverse());
  $("no-marks").hidden = marks().length > 0;
  $("saving").hidden = marks().length === 0;
  $("another-file").hidden = !isAnotherFile(shownFile());
  $("not-kept").hidden = isStored();
  $("save").textContent = `Save ${counted(marks().length, "mark")}`;
});

/** As in the CSV export, an apostrophe keeps a spreadsheet from running text as a formula. */
function cell(value) {
  if (typeof value === "number") return value;
  return `"${value.replace(/^(?=\s*[=+\-@'])/, "'").replaceAll('"', '""')}"`;
}

/** How the CSV names a video. The page holds no absolute path, but the browser knows where the file is. */
function videoPath({ key, name, fetched, sources }) {
  const address = key in state.foundAt ? state.foundAt[key] : sources[0];
  const url = address && new URL(address, location);
  if (fetched || url?.protocol !== "file:") return name;
  try {
    return (url.host && `//${url.host}`) + decodeURIComponent(url.pathname).replace(/^\/(?=[A-Za-z]:)/, "");
  } catch {
    return name; // the path is not UTF-8
  }
}

$("save").onclick = () => {
  const rows = marks().map((mark) => {
    const { tag, start, end, present, kind } = mark;
    const video = videoOf(mark);
    return [videoPath(video), tag, start, end, present ? "yes" : "no", kind, video.sha256 ?? ""].map(cell).join(",");
  });
  const text = `\ufeff${["video,tag,start,end,verdict,kind,sha256", ...rows].join("\r\n")}\r\n`;
  make("a", { href: URL.createObjectURL(new Blob([text], { type: "text/csv" })), download: "marks.csv" }).click();
};

// The same page may be open in another tab.
addEventListener("storage", (event) => event.key === STORAGE_KEY && update(storedState()));
addEventListener("beforeunload", (event) => marks().length && !isStored() && event.preventDefault());
