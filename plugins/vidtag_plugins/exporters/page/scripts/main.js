// Opening a video, and the controls that change what is shown of it.

function openVideo(video) {
  Object.assign(state, { video, threshold: video.thresholds.video, time: 0, chosen: null });
  const { low, high } = video.range;
  const step = video.scale === "probability" ? 0.01 : "any";
  Object.assign($("threshold"), { min: low, max: high, step });
  $("videos").childNodes.forEach((button, n) => (button.ariaCurrent = String(content.videos[n] === video)));
  video.namesKinds = video.tags.some((tag) => tag.mentions.length || tag.possible.length);
  $("scroller").classList.toggle("with-kinds", video.namesKinds);
  showHeader();
  setThreshold(state.threshold);
  showPlayer();
  showRuler();
  const { seen, mentioned, suggested, unsure } = groups();
  const tag = seen[0] ?? mentioned[0] ?? suggested[0] ?? unsure[0];
  const place = tag && bestOf(tag.spans.length ? tag.spans : placesOf(tag));
  if (place) state.chosen = { tag, place };
  // The one tag of search hits is a query, which belongs in no tag list.
  $("tags").hidden = video.hits;
  if (place && video.excerpt) seek(cueOf(place));
  decoratePlaces();
  showEvidence();
}

function showHeader() {
  const { title, link, partial, lacking, notices } = state.video;
  fill($("title"), link ? outLink(link.join(0), title) : title);
  const warnings = [
    partial && "Partial result: the file is damaged, so a tag may be in the part that was not read.",
    lacking.length && `This run had to do without ${lacking.join(", ")}.`,
  ];
  fill($("warnings"), warnings.map((text) => text && make("p.notice", {}, text)));
  fill($("notices"), notices.map((text) => make("p", {}, text)));
}

function showFacts() {
  const { duration, shots, category } = state.video;
  const { seen, mentioned, unsure, unseen, suggested } = groups();
  const found = seen.length + mentioned.length;
  const judged = found + unsure.length + unseen.length;
  const verb = state.video.tags.some((tag) => tag.mentions.length) ? "found" : "seen";
  const facts = [
    clock(duration),
    category,
    shots.length && counted(shots.length, "shot"),
    judged && `${found} of ${counted(judged, "tag")} ${verb}`,
    suggested.length && `${suggested.length} suggested`,
  ];
  $("facts").textContent = facts.filter(Boolean).join(" · ");
}

function setThreshold(threshold) {
  state.threshold = $("threshold").value = threshold;
  $("threshold-value").value = $("threshold").ariaValueText = scoreText(threshold);
  $("reset").disabled = threshold === state.video.thresholds.video;
  applyThreshold();
  showFacts();
  showLanes();
  showShots();
  showVerdicts();
}

function videoButton(video) {
  const spans = video.tags.flatMap((tag) => tag.found);
  const mentions = video.tags.flatMap((tag) => tag.mentions);
  const counts = [
    (spans.length || !mentions.length) && counted(spans.length, "span"),
    mentions.length && counted(mentions.length, "mention"),
  ];
  const src = video.pictures[spans[0]?.keyframe ?? 0];
  return make(
    "button",
    { type: "button", title: video.name, onclick: () => openVideo(video) },
    src && make("img", { src, alt: "", loading: "lazy" }),
    isolated(video.title),
    make("small.quiet", {}, counts.filter(Boolean).join(", ")),
  );
}

$("threshold").oninput = () => setThreshold($("threshold").valueAsNumber);
$("reset").onclick = () => setThreshold(state.video.thresholds.video);
$("filter").oninput = () => {
  state.filter = $("filter").value;
  showLanes();
  showShots();
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("[type=search], textarea")) return;
  const actions = { k: togglePlay, r: () => mark("right"), w: () => mark("wrong"), "/": () => $("filter").focus() };
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

if (content.videos.length > 1) fill($("videos"), content.videos.map(videoButton)).hidden = false;
if (content.videos.length) {
  openVideo(content.videos[0]);
  addEventListener("resize", showRuler);
} else {
  fill(document.querySelector("main"), make("h1", {}, "Nothing was found."));
}
