// The photos, drawn from one state. Tags and file names only ever enter the page as text nodes.

const LISTS = ["kept", "dropped", "added", "filtered"];
const PHOTOS_AT_ONCE = 120;

const $ = (id) => document.getElementById(id);
const photos = JSON.parse($("content").textContent);

/** `list` is the one of `LISTS` in which a photo must have a tag, if any. */
const state = { filter: "", list: null, shown: PHOTOS_AT_ONCE };

function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

function passes(photo) {
  const wanted = folded(state.filter.trim());
  const tags = (state.list ? [state.list] : LISTS).flatMap((list) => photo[list].map(([tag]) => tag));
  if (state.list && !tags.length) return false;
  return !wanted || [photo.file, ...tags].some((text) => folded(text).includes(wanted));
}

function card(photo) {
  const chip = ([tag, note]) => make("li", {}, make("bdi", {}, tag), " ", make("small", {}, note));
  const row = (list) => make("div", { className: list }, make("h3", {}, list), make("ul", {}, photo[list].map(chip)));
  const rows = LISTS.filter((list) => photo[list].length).map(row);
  return make(
    "article",
    {},
    photo.picture
      ? make("img", { src: photo.picture, alt: "" })
      : make("p", { className: "gone" }, "The file has gone"),
    make("h2", { dir: "auto" }, photo.file),
    rows.length ? rows : make("p", { className: "quiet" }, "No tags"),
  );
}

function listButton(list) {
  const count = photos.reduce((sum, photo) => sum + photo[list].length, 0);
  const onclick = () => update({ list: state.list === list ? null : list, shown: PHOTOS_AT_ONCE });
  return make("button", { type: "button", className: list, onclick }, `${count.toLocaleString("en")} ${list}`);
}

function update(changes) {
  Object.assign(state, changes);
  const passing = photos.filter(passes);
  $("photos").replaceChildren(...passing.slice(0, state.shown).map(card));
  $("count").textContent = [passing, photos].map(({ length }) => length.toLocaleString("en")).join(" of ") + " photos";
  $("count").hidden = passing.length === photos.length;
  $("more").hidden = passing.length <= state.shown;
  $("filter").value = state.filter;
  LISTS.forEach((list, n) => ($("lists").children[n].ariaPressed = String(list === state.list)));
}

$("lists").append(...LISTS.map(listButton));
$("filter").oninput = () => update({ filter: $("filter").value, shown: PHOTOS_AT_ONCE });
$("more").onclick = () => update({ shown: state.shown + PHOTOS_AT_ONCE });
update({});
