// The list of facts, its filters and the place in it. Only the rows in view exist.

let shown = [];
let place = 0;
let rowHeight = 52;
/** The fact that the curator last went to. A filter may hide it for a while. */
let anchor;
/** The fact that was judged with no further one to move on to. It takes no other verdict until it is chosen again. */
let finished;

const isOpen = (fact) => verdictOf(fact) === "open";
const hasStance = (fact, stance) => fact.evidence.some((piece) => piece.stance === stance);
const wordsOf = (value) => value.toLowerCase().split(/\s+/).filter(Boolean);
const termsOf = (fact) => (fact.terms ??= [fact.head, fact.tail, ...fact.names, ...fact.sources].map((term) => term.toLowerCase()));

const STANCES = {
  stated: (fact) => fact.stated !== null && !fact.onlyPaths,
  denied: (fact) => hasStance(fact, "denies"),
  mentioned: (fact) => fact.onlyPaths && hasStance(fact, "mentions") && !hasStance(fact, "denies") && !hasStance(fact, "states"),
  paths: (fact) => fact.onlyPaths,
};

/** By the id of each control, whether a fact passes it when it has a value. */
const FILTERS = {
  search: (fact, value) => wordsOf(value).every((word) => termsOf(fact).some((term) => term.includes(word))),
  relation: (fact, value) => fact.relation === value,
  verdict: (fact, value) => verdictOf(fact) === value,
  stance: (fact, value) => STANCES[value](fact),
  // A score passes as it is shown: rounded to two decimals, or to as many as were typed.
  score: (fact, value) => Number(fact.score.toFixed(Math.min(20, Math.max(2, value.split(".")[1]?.length ?? 0)))) >= Number(value),
};
const filterValues = () => Object.keys(FILTERS).map((id) => [id, byId(id).value]);

/** Applies the filters. Facts with an id, a name or a source that is exactly what was searched for come first. */
function filter() {
  const active = filterValues().filter(([, value]) => value);
  const words = wordsOf(byId("search").value);
  const exactness = (fact) => [...words, words.join(" ")].filter((word) => termsOf(fact).includes(word)).length;
  const ranked = facts
    .filter((fact) => active.every(([id, value]) => FILTERS[id](fact, value)))
    .map((fact) => ({ fact, rank: words.length && exactness(fact) }))
    .sort((a, b) => b.rank - a.rank);
  shown = ranked.map(({ fact }) => fact);
  byId("shown").textContent = `${count(shown.length)} of ${counted(facts.length, "fact")}`;
  for (const select of document.querySelectorAll("#filters select")) {
    select.nextElementSibling.replaceChildren(...breakable(select.selectedOptions[0]?.text ?? ""));
  }
  const best = ranked.filter(({ rank }) => rank === ranked[0].rank).map(({ fact }) => fact);
  show(best.includes(anchor) ? best.indexOf(anchor) : best.findIndex(isOpen));
}

/** Goes to a fact, clearing any filter that hides it. */
function reveal(fact) {
  if (!shown.includes(fact)) {
    for (const [id, value] of filterValues()) if (value && !FILTERS[id](fact, value)) byId(id).value = "";
    filter();
  }
  choose(shown.indexOf(fact));
}

/** Goes to a row at the curator's wish. */
function choose(index) {
  const nearest = Math.max(0, Math.min(index, shown.length - 1));
  [anchor, finished] = [shown[nearest] ?? anchor, undefined];
  show(nearest);
}

/** Goes to the first open fact. If there is none, a stray key must not judge the present one again. */
function goToOpen() {
  if (shown.some(isOpen)) return choose(shown.findIndex(isOpen));
  finished = shown[place];
  show(place);
}

function show(index) {
  place = Math.max(0, index);
  dismiss("step");
  scrollToPlace();
  byId("list").setAttribute("aria-activedescendant", `row${place}`);
  drawFact(shown[place]);
  drawVerdicts();
  keepView();
}

function scrollToPlace() {
  const list = byId("list");
  byId("rows").style.height = `${shown.length * rowHeight}px`;
  list.scrollTop = Math.min(place * rowHeight, Math.max(list.scrollTop, (place + 1) * rowHeight - list.clientHeight));
}

// Each tab keeps its own filters and place across a reload. Where the browser refuses that, no verdict is at stake.

function keepView() {
  try {
    sessionStorage.setItem(SCOPE, JSON.stringify({ page: PAGE, filters: filterValues(), keys: [anchor?.key, finished?.key] }));
  } catch {}
}

function restoreView() {
  try {
    const { page, filters, keys } = JSON.parse(sessionStorage.getItem(SCOPE));
    if (page !== PAGE) return;
    for (const [id, value] of filters) byId(id).value = value;
    [anchor, finished] = keys.map((key) => factsByKey.get(key));
  } catch {}
}

/** Gives every row the height that the longest names of relations need at this width. */
function measureRows() {
  const longest = [...new Map(facts.map((fact) => [fact.names[1], fact])).values()].sort((a, b) => b.names[1].length - a.names[1].length);
  const samples = longest.slice(0, 10).map((fact) => row(fact));
  samples.forEach((sample) => (sample.style.height = ""));
  byId("rows").replaceChildren(...samples);
  rowHeight = Math.max(52, ...samples.map((sample) => sample.offsetHeight));
  scrollToPlace();
  drawList();
}

function drawList() {
  const list = byId("list");
  const first = Math.max(0, Math.floor(list.scrollTop / rowHeight) - 5);
  const inView = shown.slice(first, first + Math.ceil(list.clientHeight / rowHeight) + 10);
  byId("rows").replaceChildren(...inView.map((fact, offset) => row(fact, first + offset)));
}

/** A row with no `index` is only measured, and so is as long as it can get. */
function row(fact, index) {
  const [head, relation, tail] = fact.names;
  const verdict = verdictOf(fact);
  const isInConflict = index === undefined || (verdict !== "rejected" && fact.alternatives.some(isRival));
  const conflict = isInConflict ? [element("b", "conflict rejected", "conflict: ")] : [];
  const node = element(
    "div",
    `row ${verdict}${fact.continuesPair ? " continued" : ""}`,
    element("span", "score", fact.score.toFixed(2)),
    element("span", "pair", element("span", "", head), " → ", element("span", "", tail)),
    element("span", "stated", fact.stated === null ? "" : `stated\n${fact.stated.toFixed(2)}`),
    element("span", "sign", { accepted: "✓", rejected: "✗", open: "" }[verdict]),
    element("span", "relation", ...conflict, ...breakable(relation)),
  );
  Object.assign(node.style, { top: `${index * rowHeight}px`, height: `${rowHeight}px` });
  return Object.assign(node, { id: `row${index}`, role: "option", ariaSelected: index === place, onclick: () => choose(index) });
}

/** Draws all that depends on the ledger. */
function drawVerdicts() {
  // An alternative counts once it is judged here, and not for a verdict of an earlier round.
  const own = [...factsByKey.values()].filter(({ key, shownWith }) => !shownWith || !isSame(builtIn.get(key)?.decision, ledger.get(key)?.decision));
  const [accepted, rejected] = VERDICTS.map((verdict) => own.filter((fact) => verdictOf(fact) === verdict).length);
  const others = allDecisions().length - accepted - rejected;
  const parts = [
    `${count(accepted)} accepted`,
    `${count(rejected)} rejected`,
    `${count(facts.filter(isOpen).length)} open`,
    others > 0 && `${count(others)} from earlier`,
    isUnsaved() && "not saved to a file yet",
  ];
  byId("tally").textContent = parts.filter(Boolean).join(" · ");
  for (const verdict of [...VERDICTS, "open"]) byId(verdict).ariaPressed = Boolean(shown[place]) && verdictOf(shown[place]) === verdict;
  drawRelations(shown[place]);
  drawList();
}

