// The video's sections: a band over the lanes, and a list with their whole titles.

function playSection({ start }) {
  update(playFrom(start));
  $("screen").scrollIntoView({ block: "nearest" });
}

function bandButton(section) {
  const title = `${clock(section.start)} ${section.title}`;
  const properties = { type: "button", tabIndex: -1, title, onclick: () => playSection(section) };
  const button = make("button.chapter", properties, isolated(section.title));
  Object.assign(button.style, {
    left: percent(share(section.start)),
    width: percent(share(section.end - section.start)),
  });
  return button;
}

function listedSection(section) {
  const time = make("span.quiet", {}, clock(section.start));
  const onclick = () => playSection(section);
  return make("li", {}, make("button.plain", { type: "button", onclick }, time, " ", isolated(section.title)));
}

draws(function chapters() {
  const { sections } = state.video;
  fill($("chapter-track"), sections.map(bandButton));
  fill($("chapter-list"), sections.map(listedSection));
  $("chapter-lane").hidden = $("chapters").hidden = sections.length < 2;
});

draws(function currentChapter() {
  const { video, time } = state;
  video.sections.forEach((section, n) => $("chapter-track").children[n].classList.toggle("on", holds(section, time)));
});
