// Keys, buttons and the start.

const move = (by) => () => choose(place + by);
const KEYS = new Map(
  Object.entries({
    j: move(1),
    k: move(-1),
    arrowdown: move(1),
    arrowup: move(-1),
    home: move(-Infinity),
    end: move(Infinity),
    a: () => judge("accepted"),
    r: () => judge("rejected"),
    o: () => judge("open"),
    z: undo,
    s: save,
    "/": () => byId("search").select(),
    escape: () => ["step", "load"].forEach(dismiss),
    " ": ({ shiftKey }) => scrollEvidence(shiftKey ? -1 : 1),
  }),
);
const focusList = () => byId("list").focus({ preventScroll: true });

/** Letters typed in a dropdown look for an option until one is picked in another way. Then they are the page's keys. */
const dropdown = { picked: null, isTyping: false };

/** Whether a key is meant for the control that has the focus. */
function isForControl({ target, key, ctrlKey, metaKey }) {
  if (target.matches("input")) return true;
  if (target.matches("select")) return !ctrlKey && !metaKey && (target !== dropdown.picked || key.length > 1 || key === " ");
  return target.matches("button, summary") ? key === " " : target === byId("evidence") && key.length > 1 && key !== "Escape";
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.isComposing) return;
  if (event.target.matches("input, select") && (key === "escape" || key === "enter")) {
    // Escape would also empty the search box.
    if (key === "escape") event.preventDefault();
    return focusList();
  }
  dropdown.isTyping = key.length === 1;
  const isCommand = event.ctrlKey || event.metaKey;
  if (!KEYS.has(key) || isForControl(event) || event.altKey || (isCommand && (key !== "z" || event.shiftKey))) return;
  event.preventDefault();
  // A key that is held down moves on, but judges or undoes once only.
  if (!event.repeat || !"arosz".includes(key)) KEYS.get(key)(event);
});
addEventListener("keyup", () => (dropdown.isTyping = false));
for (const select of document.querySelectorAll("select")) {
  select.onpointerdown = () => (dropdown.picked = select);
  select.onchange = () => (dropdown.picked = dropdown.isTyping ? null : select);
  select.onblur = () => (dropdown.picked = null);
}

// The second half of a double click or a double tap is no click of its own. Not every browser counts taps.
const DOUBLE_TAP_MS = 400;
const tap = { at: -Infinity, isSecond: false };
addEventListener("pointerdown", ({ pointerType, timeStamp, target }) => {
  const isTap = pointerType === "touch" && byId("verdicts").contains(target);
  Object.assign(tap, { isSecond: isTap && timeStamp - tap.at < DOUBLE_TAP_MS, at: isTap ? timeStamp : -Infinity });
});
const once = (action) => (event) => event.detail > 1 || (event.detail && tap.isSecond) || action();
for (const verdict of [...VERDICTS, "open"]) byId(verdict).onclick = once(() => judge(verdict));
byId("save").onclick = once(save);
byId("load").onclick = once(() => byId("file").click());
byId("undo").onclick = undo;
// A button that kept the focus would be pressed again by Space or Enter.
addEventListener("click", ({ target }) => target.closest("button") && focusList());

byId("file").onchange = ({ target }) => target.files[0] && load(target.files[0]).finally(() => (target.value = ""));
byId("filters").oninput = filter;
byId("list").onscroll = drawList;
new ResizeObserver(measureRows).observe(document.querySelector("nav"));
addEventListener("beforeunload", (event) => !storageWorks && isUnsaved() && event.preventDefault());

let redrawing;
function followOtherTabs({ key, newValue }) {
  if (!key?.startsWith(SCOPE)) return;
  takeIn(key.slice(SCOPE.length), newValue);
  // A load in another tab comes as an event for each decision.
  clearTimeout(redrawing);
  redrawing = setTimeout(drawVerdicts);
}

function start() {
  const relations = new Map(facts.map((fact) => [fact.relation, fact.names[1]]));
  for (const [code, name] of [...relations].sort()) byId("relation").append(new Option(name, code));
  byId("stance").parentElement.hidden = facts.every((fact) => fact.stated === null);
  addEventListener("storage", followOtherTabs);
  const { conflicts, strays } = restore();
  restoreView();
  measureRows();
  filter();
  if (!anchor) goToOpen();
  if (conflicts.size) tellConflicts("This page was made with decisions that differ from those in your browser.", conflicts);
  if (strays.length) offer(strays);
}

// On a busy machine, Chromium may run a local page before it has registered it. A page that touches the storage then,
// even by listening to it, silently gets an empty one that keeps nothing. A question that only the browser can answer
// shows when that time is over.
Promise.race([navigator.locks?.query(), new Promise((giveUp) => setTimeout(giveUp, 5000))]).then(start, start);
