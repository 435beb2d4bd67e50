// The page has one state. Events only `update` it, and each part of the page is drawn from it.
// The scripts share one scope.

const content = JSON.parse(document.getElementById("content").textContent);

const values = {};
const parts = [];
/** The entries of the state that the running computation has read so far. */
let reading = null;

/** Read-only. Each page's last script lists its entries. */
const state = new Proxy(values, {
  get(_, name) {
    reading?.set(name, values[name]);
    return values[name];
  },
  set: () => false,
});

/** A value that is computed from the state, and again only when an entry that it read has changed. */
function derived(compute) {
  let inputs = null;
  let value;
  return () => {
    if (!inputs || [...inputs].some(([name, earlier]) => !Object.is(values[name], earlier))) {
      const outer = reading;
      reading = inputs = new Map();
      try {
        value = compute();
      } finally {
        reading = outer;
      }
    }
    inputs.forEach((input, name) => reading?.set(name, input));
    return value;
  };
}

/** Adds a part of the page. Parts are drawn in the order in which they were added. */
const draws = (draw) => parts.push(derived(draw));

/** Entries are compared by identity, so give a new array or object in place of a changed one. */
function update(changes) {
  const focused = document.activeElement?.id;
  Object.assign(values, changes);
  for (const draw of parts) draw();
  // A control that was drawn again keeps the focus.
  if (focused && document.activeElement === document.body) $(focused)?.focus({ preventScroll: true });
}
