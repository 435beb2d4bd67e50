// The verdict on each of the video's tags, the suggestions, and the improved tag list.

const YOUTUBE_CHARACTERS = 500;
const SUGGESTIONS_OFFERED = 80;
/** The reasons for filtering a tag that say nothing against it. */
const WORTH_KEEPING = /cannot be judged|channel|control word/;

function showVerdicts() {
  const { seen, mentioned, unsure, unseen, filtered, suggested } = groups();
  const section = (heading, tags, remark) =>
    tags.length && [
      make(`h3.${styleOf(tags[0])}`, {}, heading, " ", make("span.quiet", {}, remark || String(tags.length))),
      make("div.chips", {}, tags.map(chip)),
    ];
  const absent = [...Map.groupBy(unseen, (tag) => tag.checked.join()).values()];
  fill(
    $("verdicts"),
    section("Seen", seen),
    section("Mentioned", mentioned),
    section("Unsure", unsure),
    absent.map((tags) => section(absence(tags[0]).heading, tags, absence(tags[0]).remark)),
    [...Map.groupBy(filtered, (tag) => tag.reason)].map(([reason, tags]) => section("Filtered", tags, reason)),
    !state.video.tags.some((tag) => tag.origin === "video") && make("p.quiet", {}, "It has none."),
  );
  const chips = suggested.slice(0, SUGGESTIONS_OFFERED).map(chip);
  fill($("suggestions"), chips.length ? chips : make("p.quiet", {}, "None reaches the threshold."));
  showTagList();
}

function chip(tag) {
  const box = make("input", { type: "checkbox", checked: isKept(tag) });
  box.onchange = () => {
    tag.kept = box.checked;
    showTagList();
  };
  return make(`label.chip.${styleOf(tag)}`, {}, box, isolated(tag.name));
}

/** Unless the viewer says otherwise, a tag stays if it is found, or if it cannot be ruled out. */
function isKept(tag) {
  const byVerdict = { filtered: WORTH_KEEPING.test(tag.reason), "not-seen": state.video.partial };
  return tag.kept ?? byVerdict[tag.verdict] ?? true;
}

function showTagList() {
  const own = state.video.tags.filter((tag) => tag.origin === "video");
  const wanted = [...own, ...groups().suggested.slice(0, SUGGESTIONS_OFFERED)].filter(isKept);
  const names = new Set(wanted.map((tag) => tag.name.replace(/[\s,<>\p{Cc}]+/gu, " ").trim()).filter(Boolean));
  const list = [];
  let used = 0;
  for (const name of names) {
    // YouTube counts the commas, and the quotes that it puts around a tag with a space.
    const length = name.length + (name.includes(" ") ? 2 : 0) + (list.length ? 1 : 0);
    if (used + length > YOUTUBE_CHARACTERS) continue;
    list.push(name);
    used += length;
  }
  const leftOut = names.size - list.length;
  $("tag-list").value = list.join(",");
  $("list-status").textContent =
    `${used} of YouTube’s ${YOUTUBE_CHARACTERS} characters` + (leftOut ? `; no room for ${counted(leftOut, "tag")}` : "");
}

$("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText($("tag-list").value);
    $("list-status").textContent = "Copied.";
  } catch {
    $("tag-list").select();
    $("list-status").textContent = "The browser refused. The list is selected for you to copy.";
  }
};
