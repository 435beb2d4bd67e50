// The verdict on each of the video's tags, the suggestions, and the improved tag list.

const YOUTUBE_CHARACTERS = 500;
const SUGGESTIONS_OFFERED = 80;
/** The reasons for filtering a tag that say nothing against it. */
const WORTH_KEEPING = /cannot be judged|channel|control word/;

function showVerdicts() {
  const { seen, suggested, unseen } = groups();
  const reasons = Map.groupBy(state.video.tags.filter((tag) => tag.filtered), (tag) => tag.filtered);
  const section = (kind, heading, tags, reason) =>
    tags.length && [
      make(`h3.${kind}`, {}, heading, " ", make("span.quiet", {}, reason ?? String(tags.length))),
      make("div.chips", {}, tags.map((tag) => chip(tag, kind))),
    ];
  fill(
    $("verdicts"),
    section("video", "Seen", seen),
    section("unseen", "Never seen", unseen),
    [...reasons].map(([reason, tags]) => section("filtered", "Filtered", tags, reason)),
    !(seen.length + unseen.length + reasons.size) && make("p.quiet", {}, "It has none."),
  );
  const chips = suggested.slice(0, SUGGESTIONS_OFFERED).map((tag) => chip(tag, "suggested"));
  fill($("suggestions"), chips.length ? chips : make("p.quiet", {}, "None reaches the threshold."));
  showTagList();
}

function chip(tag, kind) {
  const box = make("input", { type: "checkbox", checked: isKept(tag) });
  box.onchange = () => {
    tag.kept = box.checked;
    showTagList();
  };
  return make(`label.chip.${kind}`, {}, box, isolated(tag.name));
}

/** Unless the viewer says otherwise, a tag stays if it is seen, or if the pictures cannot rule it out. */
function isKept(tag) {
  const unjudged = tag.filtered ? WORTH_KEEPING.test(tag.filtered) : state.video.partial;
  return tag.kept ?? (tag.spans.length > 0 || unjudged);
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
