"use strict";
// Users' text enters the page only as text nodes, through `element` and `textContent`.

const ROW_HEIGHT = 52;
const VERDICTS = ["accepted", "rejected"];
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const keyOf = ({ head, relation, tail }) => JSON.stringify([head, relation, tail]);

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** A code such as `chem_gene:increases^activity`, with places where a line may break. */
const breakable = (code) => code.split(/(?<=[:/^_])/).flatMap((part) => [part, element("wbr", "")]);

function tell(message) {
  Object.assign(byId("notice"), { textContent: message, hidden: false });
}

// The findings, laid out as packed.rs describes.

const { texts, hops, facts: rows, earlier } = JSON.parse(byId("data").textContent);
const text = (place) => texts[place];
const facts = rows.map(([ids, names, score, known, sources, evidence]) => {
  const [head, relation, tail] = ids.map(text);
  const fact = { head, relation, tail, names: names.map(text), score, known, sources: sources.map(text), evidence };
  return Object.assign(fact, { key: keyOf(fact) });
});

// Decisions. Each one on this page's facts is also an entry in the browser's storage, so a reload loses
// nothing and two tabs do not overwrite each other.

const decisions = new Map(earlier.map((decision) => [keyOf(decision), decision]));
const factsByKey = new Map(facts.map((fact) => [fact.key, fact]));
const scope = `ugre ${location.pathname} `;
const fingerprint = [facts.length, earlier.length, facts[0]?.key, facts[0]?.score].join();
const undoable = [];
let unsaved = false;
let storageWorks = true;

const verdictOf = (fact) => decisions.get(fact.key)?.verdict ?? "open";

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    storageWorks = false;
    tell("This browser cannot keep your decisions for you. Save them before you close or reload the page.");
  }
}

function keep(name, value) {
  withStorage((storage) => (value ? storage.setItem(scope + name, JSON.stringify(value)) : storage.removeItem(scope + name)));
}

function setUnsaved(value) {
  unsaved = value;
  keep("unsaved", value);
}

function decisionOn({ head, relation, tail, names, score, sources }, verdict, date) {
  return { head, relation, tail, verdict, head_name: names[0], tail_name: names[2], score, sources, date };
}

/** Sets the decision on a fact, or removes it if there is none. */
function record(key, decision) {
  if (decision) decisions.set(key, decision);
  else decisions.delete(key);
  if (factsByKey.has(key)) keep(key, decision && [decision.verdict, decision.date]);
  setUnsaved(true);
}

/** Takes in an entry of the storage. Those for the facts of another page that had this path stay out. */
function restore(entry, stored) {
  if (!entry?.startsWith(scope)) return;
  const [key, value] = [entry.slice(scope.length), JSON.parse(stored)];
  if (key === "unsaved") unsaved = Boolean(value);
  else if (key === "loaded" && value?.page === fingerprint) value.others.forEach((other) => decisions.set(keyOf(other), other));
  else if (!factsByKey.has(key)) return;
  else if (value) decisions.set(key, decisionOn(factsByKey.get(key), ...value));
  else decisions.delete(key);
}

function save() {
  const lines = Array.from(decisions.values(), (decision) => JSON.stringify(decision) + "\n");
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(element("a", ""), { href, download: "decisions.jsonl" }).click();
  setUnsaved(false);
  drawTally();
}

async function load(file) {
  const loaded = [];
  for (const [index, line] of (await file.text()).split("\n").entries()) {
    if (!line.trim()) continue;
    try {
      const decision = JSON.parse(line);
      const isWhole = [decision.head, decision.relation, decision.tail].every((id) => typeof id === "string");
      if (!isWhole || !VERDICTS.includes(decision.verdict)) throw new TypeError();
      loaded.push(decision);
    } catch {
      return tell(`Nothing was loaded: line ${index + 1} of ${file.name} is not a decision.`);
    }
  }
  tell(`Loaded ${count(loaded.length)} decisions from ${file.name}.`);
  loaded.forEach((decision) => record(keyOf(decision), decision));
  // Without these, the next file saved after a reload would lack them.
  const others = [...decisions].filter(([key]) => !factsByKey.has(key)).map(([, decision]) => decision);
  keep("loaded", { page: fingerprint, others });
  filter();
}

// The list. Only the rows in view exist.

let shown = [];
let place = 0;

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [relation, verdict, score] = ["relation", "verdict", "score"].map((id) => byId(id).value);
  const wordsOf = (fact) => (fact.words ??= [fact.head, fact.tail, ...fact.names, ...fact.sources].join("\n").toLowerCase());
  const current = shown[place];
  shown = facts.filter(
    (fact) =>
      fact.score >= Number(score) &&
      (!relation || fact.relation === relation) &&
      (!verdict || verdictOf(fact) === verdict) &&
      words.every((word) => wordsOf(fact).includes(word)),
  );
  byId("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  byId("shown").textContent = `${count(shown.length)} of ${count(facts.length)} facts`;
  select(shown.indexOf(current));
}

function select(index) {
  place = Math.max(0, Math.min(index, shown.length - 1));
  const list = byId("list");
  const top = place * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  list.setAttribute("aria-activedescendant", `row${place}`);
  drawList();
  drawFact(shown[place]);
  drawTally();
}

// A judged fact stays in the list until the filters change, so that a slip can be seen and mended.
function judge(verdict) {
  const fact = shown[place];
  if (!fact) return;
  undoable.push([fact, decisions.get(fact.key)]);
  record(fact.key, verdict === "open" ? undefined : decisionOn(fact, verdict, new Date().toISOString()));
  select(verdict === "open" ? place : place + 1);
}

function undo() {
  if (!undoable.length) return;
  const [fact, decision] = undoable.pop();
  record(fact.key, decision);
  select(shown.includes(fact) ? shown.indexOf(fact) : place);
}

function drawList() {
  const list = byId("list");
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - 5);
  const inView = shown.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 10);
  byId("rows").replaceChildren(...inView.map((fact, offset) => row(fact, first + offset)));
}

function row(fact, index) {
  const [head, relation, tail] = fact.names;
  const verdict = verdictOf(fact);
  const node = element(
    "div",
    `row ${verdict}`,
    element("span", "score", fact.score.toFixed(2)),
    element("span", "pair", element("span", "", head), " → ", element("span", "", tail)),
    element("span", "sign", { accepted: "✓", rejected: "✗", open: "" }[verdict]),
    element("span", "relation", relation),
  );
  Object.assign(node.style, { top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
  return Object.assign(node, { id: `row${index}`, role: "option", ariaSelected: index === place, onclick: () => select(index) });
}

function drawTally() {
  const [accepted, rejected] = VERDICTS.map((verdict) => facts.filter((fact) => verdictOf(fact) === verdict).length);
  const others = decisions.size - accepted - rejected;
  const parts = [
    `${count(accepted)} accepted`,
    `${count(rejected)} rejected`,
    `${count(facts.length - accepted - rejected)} open`,
    others > 0 && `${count(others)} from earlier`,
    unsaved && "not saved to a file yet",
  ];
  byId("tally").textContent = parts.filter(Boolean).join(" · ");
}

// The chosen fact and its evidence.

function drawFact(fact) {
  const pane = byId("evidence");
  byId("claim").hidden = !fact;
  if (!fact) return pane.replaceChildren(element("p", "remark", facts.length ? "No fact passes the filters." : "No facts were found."));
  const [head, relation, tail] = fact.names;
  byId("statement").replaceChildren(element("mark", "head", head), " ", element("span", "relation", ...breakable(relation)), " ", element("mark", "tail", tail));
  const details = [`Score ${fact.score.toFixed(3)}`, fact.head, fact.tail, ...(fact.known ? ["already in the graph"] : [])];
  byId("ids").replaceChildren(...details.flatMap((detail) => [" · ", element("span", "", detail)]).slice(1));
  for (const verdict of [...VERDICTS, "open"]) byId(verdict).ariaPressed = verdictOf(fact) === verdict;

  const heaviest = Math.max(0.001, ...fact.evidence.map(([weight]) => Math.abs(weight)));
  const section = (title, ofPaths) => {
    const pieces = fact.evidence.filter(([, , isPath]) => isPath === ofPaths).map((packed) => piece(packed, heaviest));
    return pieces.length ? [element("h3", "", title), ...pieces] : [];
  };
  const remark = fact.evidence.length
    ? "A weight is how far the score falls without that piece. Arrows are facts of the graph; dotted lines are sentences."
    : "This page was made without evidence.";
  pane.replaceChildren(...section("Sentences", false), ...section("Paths", true), element("p", "remark", remark));
  pane.scrollTop = 0;
}

function piece([weight, attention, isPath, places], heaviest) {
  const steps = places.map((at) => {
    const [from, to, label, backwards, spans, source] = hops[at];
    return { from: text(from), to: text(to), label: text(label), backwards, spans, source: text(source) };
  });
  const scale = element("div", `weight ${weight < 0 ? "against" : "for"}`, (weight < 0 ? "−" : "+") + Math.abs(weight).toFixed(3));
  scale.style.setProperty("--share", `${(100 * Math.abs(weight)) / heaviest}%`);
  if (attention !== null) scale.title = `Attention ${attention.toFixed(3)}`;
  return element("div", "piece", scale, element("div", "", ...(isPath ? path(steps) : [sentence(steps[0], ["head", "tail"])])));
}

/** A chain of entities, then the sentences of its textual hops. */
function path(steps) {
  const role = (index) => (index === 0 ? "head" : index === steps.length ? "tail" : "middle");
  const chain = element("div", "path", element("span", "node head", steps[0].from));
  const sentences = [];
  steps.forEach((step, index) => {
    if (step.spans) sentences.push(sentence(step, [role(index), role(index + 1)], element("span", "number", `${sentences.length + 1}.`)));
    const [style, label] = step.spans ? ["text", `sentence ${sentences.length}`] : [step.backwards ? "backwards" : "forwards", step.label];
    chain.append(element("span", `edge ${style}`, element("span", "", ...breakable(label))), element("span", `node ${role(index + 1)}`, step.to));
  });
  return [chain, ...sentences];
}

/** Spans count code points, and may overlap. */
function sentence({ label, spans, source }, roles, ...before) {
  const characters = Array.from(label);
  const cuts = [...new Set([0, ...spans.flat(), characters.length])].sort((a, b) => a - b);
  const parts = cuts.slice(1).map((end, index) => {
    const part = characters.slice(cuts[index], end).join("");
    const role = roles.find((_, which) => spans[which][0] < end && end <= spans[which][1]);
    return role ? element("mark", role, part) : part;
  });
  return element("p", "sentence", ...before, ...parts, ...(source ? [" ", citation(source)] : []));
}

function citation(source) {
  const pubmed = source.match(/^PMID:(\d+)$/);
  const href = pubmed ? `https://pubmed.ncbi.nlm.nih.gov/${pubmed[1]}/` : source;
  if (!/^https?:\/\//.test(href)) return element("span", "source", source);
  return Object.assign(element("a", "source", source), { href, target: "_blank", rel: "noreferrer" });
}

// Controls.

const move = (by) => () => select(place + by);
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
  }),
);

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select")) {
    if (key === "escape" || key === "enter") byId("list").focus();
    return;
  }
  const scrollsEvidence = event.target === byId("evidence") && key.length > 1;
  if (!KEYS.has(key) || event.ctrlKey || event.metaKey || event.altKey || scrollsEvidence) return;
  event.preventDefault();
  // A key that is held down moves on, but judges one fact only.
  if (!event.repeat || !"aros".includes(key)) KEYS.get(key)();
});
addEventListener("beforeunload", (event) => unsaved && !storageWorks && event.preventDefault());
addEventListener("resize", drawList);
addEventListener("storage", (event) => {
  restore(event.key, event.newValue);
  select(place);
});
for (const verdict of [...VERDICTS, "open"]) byId(verdict).onclick = () => judge(verdict);
byId("list").onscroll = drawList;
byId("filters").oninput = filter;
byId("save").onclick = save;
byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => load(target.files[0]).finally(() => (target.value = ""));

const relations = new Map(facts.map((fact) => [fact.relation, fact.names[1]]));
for (const [code, name] of [...relations].sort()) byId("relation").append(new Option(name, code));
// Decisions that came back with the page are safe in a file.
earlier.forEach((decision) => factsByKey.has(keyOf(decision)) || keep(keyOf(decision), undefined));
withStorage((storage) => Object.entries(storage).forEach((entry) => restore(...entry)));
filter();
select(shown.findIndex((fact) => verdictOf(fact) === "open"));
