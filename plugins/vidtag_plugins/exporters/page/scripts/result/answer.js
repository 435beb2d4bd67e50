// The whole answer: the video's name, and how many of its tags have each verdict, and which.

const SUGGESTIONS_NAMED = 10;

draws(function header() {
  const { title, link, duration, category, shots, partial, lacking, notices } = state.video;
  fill($("title"), link ? outLink(link.join(0), title) : title);
  $("facts").textContent = dotted(clock(duration), category, shots.length && counted(shots.length, "shot"));
  const warnings = [
    partial && "Partial result: the file is damaged, so a tag may be in the part that was not read.",
    lacking.length && `This run had to do without ${lacking.join(", ")}.`,
  ];
  fill(
    $("warnings"),
    warnings.map((text) => text && make("p.notice", {}, text)),
  );
  fill(
    $("notices"),
    notices.map((text) => make("p", {}, text)),
  );
});

draws(function verdictGroups() {
  const groups = Object.entries(VERDICTS).map(([verdict, word]) => {
    const members = ownTags().filter((tag) => tag.verdict === verdict);
    const byRemark = [...Map.groupBy(members, remarkOn)];
    const chips = byRemark.map(([remark, alike], n) => [
      n > 0 && make("span.new-line"), // or a remark would seem to be about the tag after it
      alike.map(chip),
      remark && make("small.quiet", {}, `(${remark})`),
    ]);
    return group(word, members.length, chips);
  });
  const suggested = suggestions();
  const unnamed = suggested.length - SUGGESTIONS_NAMED;
  const more = unnamed > 0 && make("small.quiet", {}, `and ${unnamed} more`);
  fill(
    $("answer"),
    make("h2", {}, heading()),
    ownTags().length && groups,
    group("suggested", suggested.length, [suggested.slice(0, SUGGESTIONS_NAMED).map(chip), more]),
    make("footer", {}, changesInWords(), !state.video.excerpt && linkTo("tags", "Improved tag list")),
  );
});

function heading() {
  const count = ownTags().length;
  if (state.video.excerpt) return "An excerpt, which may leave out some of the video’s tags";
  return count ? `Of the video’s ${counted(count, "tag")}` : "The video has no tags";
}

/** A button that scrolls down to a part of the page. A link would add a step to the browser's history. */
function linkTo(id, text) {
  return make(
    "button.plain",
    { type: "button", onclick: () => $(id).scrollIntoView({ block: "center" }) },
    `${text} ↓`,
  );
}

function group(word, count, chips) {
  return make(`div.group.${word}.${count ? "" : "empty"}`, {}, make("h3", {}, `${count} ${word}`), chips);
}

function chip(tag) {
  const onclick = () => {
    chooseTag(tag);
    $("evidence").scrollIntoView({ block: "nearest" });
  };
  return make("button.chip", { id: `chip-${tag.number}`, type: "button", onclick }, isolated(tag.name));
}

/** Says so when the answer is no longer vidtag's own. */
function changesInWords() {
  const { video, thresholds } = state;
  const count = marks().filter((mark) => mark.video === video.key).length;
  const moved = (origin) =>
    thresholds[origin] !== video.thresholds[origin] && numberText(thresholds[origin], video.scale);
  const changes = [
    moved("video") && `a threshold of ${moved("video")}`,
    moved("suggested") && `suggestions from ${moved("suggested")}`,
    count && `your ${counted(count, "mark")}`,
  ].filter(Boolean);
  return changes.length && make("p.quiet", {}, `With ${changes.join(" and ")}.`);
}
