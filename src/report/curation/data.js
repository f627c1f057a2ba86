// The findings, laid out as packed.rs describes, and the means to show text.
// Users' text enters the page only as text nodes, through `element` and `textContent`.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const keyFrom = (...ids) => JSON.stringify(ids);
/** For the key of a fact that is said from tail to head, the key of the same fact on this page. */
const mirrors = new Map();
const keyOf = ({ head, relation, tail }) => mirrors.get(keyFrom(head, relation, tail)) ?? keyFrom(head, relation, tail);

const { texts, hops, facts: rows, earlier } = JSON.parse(byId("data").textContent);
const text = (place) => texts[place];
/** All that can be judged here: the listed facts, and their alternatives, each of which is `shownWith` a listed one. */
const factsByKey = new Map();

/** Enters a fact in `factsByKey`, unless it or its mirror is there, and gives the entry. */
function enter(fact, inverse) {
  const key = keyOf(fact);
  if (!factsByKey.has(key)) {
    factsByKey.set(key, Object.assign(fact, { key }));
    if (inverse !== undefined) mirrors.set(keyFrom(fact.tail, inverse, fact.head), key);
  }
  return factsByKey.get(key);
}

const ranking = rows.map(([ids, names, score, known, sources, pieces, stated, onlyPaths, best, inverse, implied, others = [], isNew = []]) => {
  const [head, relation, tail] = ids.map(text);
  const evidence = pieces.map(([weight, attention, isPath, places, stance]) => ({ weight, attention, isPath, places, stance }));
  const fact = { head, relation, tail, names: names.map(text), score, known, sources: sources.map(text), evidence, stated, onlyPaths };
  Object.assign(fact, { best: evidence[best], impliedBy: implied?.map(text), others, isNew });
  return Object.assign(fact, { key: enter(fact, text(inverse)).key });
});
for (const fact of ranking) {
  fact.alternatives = fact.others.map(([[relation, name], inverse, score, stated, known, conflicts]) => {
    const claim = { ...fact, relation: text(relation), names: fact.names.with(1, text(name)), score, shownWith: fact };
    return { name: text(name), score, stated, known, conflicts, claim: enter(claim, text(inverse)) };
  });
}
/** The facts of a pair stand together, at the rank of the best. */
const pairs = new Map();
for (const fact of ranking) {
  const pair = keyFrom(...[fact.head, fact.tail].sort());
  fact.continuesPair = pairs.has(pair);
  (pairs.get(pair) ?? pairs.set(pair, []).get(pair)).push(fact);
}
const facts = [...pairs.values()].flat();

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** A code such as `chem_gene:increases^activity`, with places where a line may break. */
const breakable = (code) => code.split(/(?<=[:/^_])/).flatMap((part) => [part, element("wbr", "")]);

const dismiss = (topic) => byId(`notice-${topic}`)?.remove();

/** Shows a notice in place of the last one on its topic. `choices` maps the labels of buttons to what they do. */
function tell(topic, message, { details = [], choices = {} } = {}) {
  const button = (label, action) => {
    const onclick = () => {
      dismiss(topic);
      action?.();
    };
    return Object.assign(element("button", "", label), { onclick });
  };
  const list = element("ul", "");
  for (const detail of details) list.append(element("li", "", detail));
  const buttons = Object.entries(choices).map(([label, action]) => button(label, action));
  const close = Object.assign(button("×"), { className: "dismiss", ariaLabel: "Dismiss" });
  const notice = element("div", "notice", element("div", "", element("p", "", message), list, ...buttons), close);
  dismiss(topic);
  byId("notice").append(Object.assign(notice, { id: `notice-${topic}` }));
}

