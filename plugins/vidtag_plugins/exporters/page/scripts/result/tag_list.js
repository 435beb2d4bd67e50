// The improved tag list. Each tag's `listing` is its rule from tag_list.py, and the viewer's ticks override that.
// A tick is `{video, tag, ticked}`.

const SUGGESTIONS_OFFERED = 80;

const ticksOnShow = () => state.ticks.filter((tick) => tick.video === state.video.key);

/** Takes the tags in order, while there is room. Gives each "listed", "duplicate" or "no room". */
function fitted(wanted, limit, mostAdded = Infinity) {
  const [outcomes, keys] = [new Map(), new Set()];
  let [used, added] = [0, 0];
  for (const tag of wanted) {
    const isSuggested = tag.origin === "suggested";
    if (isSuggested && added >= mostAdded) break;
    const needed = tag.listing.size + (keys.size ? ",".length : 0);
    const outcome = keys.has(tag.listing.key) ? "duplicate" : used + needed > limit ? "no room" : "listed";
    outcomes.set(tag, outcome);
    if (outcome !== "listed") continue;
    keys.add(tag.listing.key);
    used += needed;
    if (isSuggested) added += 1;
  }
  return { outcomes, used };
}

/** The tags that the rules tick. They come first, so that to untick one suggestion does not tick the next. */
const tickedByRule = derived(() => {
  const { limit, mostAdded } = state.video.tagList;
  const wanted = tags().filter((tag) => tag.listing.when.includes(tag.verdict));
  const { outcomes } = fitted(wanted, limit, mostAdded);
  return new Set(wanted.filter((tag) => ["listed", "no room"].includes(outcomes.get(tag))));
});

/** The outcome for each ticked tag. */
const tagList = derived(() => {
  const byViewer = new Map(ticksOnShow().map((tick) => [tick.tag, tick.ticked]));
  const ticked = tags().filter((tag) => tag.listing.text && (byViewer.get(tag.name) ?? tickedByRule().has(tag)));
  return fitted(ticked, state.video.tagList.limit);
});

/** A tick that agrees with the rules is not kept, so that the tag follows its verdict again. */
function tick(tag, ticked) {
  const video = state.video.key;
  const others = state.ticks.filter((each) => each.video !== video || each.tag !== tag.name);
  update({ ticks: ticked === tickedByRule().has(tag) ? others : [...others, { video, tag: tag.name, ticked }] });
}

function tickBox(tag) {
  const outcome = tagList().outcomes.get(tag);
  const box = make("input", {
    id: `tick-${tag.number}`,
    type: "checkbox",
    checked: Boolean(outcome),
    autocomplete: "off",
  });
  box.onchange = () => tick(tag, box.checked);
  const isLeftOut = outcome && outcome !== "listed";
  const selector = `label.chip.${styleOf(tag)}.${isLeftOut ? "left-out" : ""}`;
  return make(selector, {}, box, isolated(tag.name), isLeftOut && make("small", {}, outcome));
}

draws(function tickBoxes() {
  const { outcomes } = tagList();
  const ticked = new Set(ticksOnShow().map((tick) => tick.tag));
  const best = new Set(suggestions().slice(0, SUGGESTIONS_OFFERED));
  const isOffered = (tag) => best.has(tag) || ticked.has(tag.name) || outcomes.get(tag) === "listed";
  const offered = tags().filter((tag) => tag.origin === "suggested" && isOffered(tag));
  const boxes = (heading, list) => list.length && [make("h3", {}, heading), make("div.chips", {}, list.map(tickBox))];
  fill($("tick-boxes"), boxes("The video’s tags", ownTags()), boxes("Suggested", offered));
  $("reset-ticks").hidden = !ticked.size;
  $("tags").hidden = state.video.excerpt; // to paste its list would lose the other tags
});

draws(function listToPaste() {
  const { outcomes, used } = tagList();
  const having = (wanted) => [...outcomes].filter(([, outcome]) => outcome === wanted).map(([tag]) => tag);
  const leftOut = having("no room").length;
  $("tag-list").value = having("listed")
    .map((tag) => tag.listing.text)
    .join(",");
  const size = `${used} of YouTube’s ${state.video.tagList.limit} characters`;
  const copying = state.copied?.text === $("tag-list").value && state.copied.outcome;
  $("list-status").textContent = dotted(size, leftOut && `no room for ${counted(leftOut, "tag")}`, copying);
});

$("reset-ticks").onclick = () => update({ ticks: state.ticks.filter((tick) => tick.video !== state.video.key) });

$("copy").onclick = async () => {
  const text = $("tag-list").value;
  try {
    await navigator.clipboard.writeText(text);
    update({ copied: { text, outcome: "Copied." } });
  } catch {
    update({ copied: { text, outcome: "The browser refused. The list is selected for you to copy." } });
    $("tag-list").select();
  }
};
