// The findings, laid out as packed.rs describes, and the means to show text.
// Users' text enters the page only as text nodes, through `element` and `textContent`.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const keyOf = ({ head, relation, tail }) => JSON.stringify([head, relation, tail]);

const { texts, hops, facts: rows, earlier } = JSON.parse(byId("data").textContent);
const text = (place) => texts[place];
const facts = rows.map(([ids, names, score, known, sources, pieces, stated, onlyPaths]) => {
  const [head, relation, tail] = ids.map(text);
  const evidence = pieces.map(([weight, attention, isPath, places, stance]) => ({ weight, attention, isPath, places, stance }));
  const fact = { head, relation, tail, names: names.map(text), score, known, sources: sources.map(text), evidence, stated, onlyPaths };
  return Object.assign(fact, { key: keyOf(fact) });
});
const factsByKey = new Map(facts.map((fact) => [fact.key, fact]));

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

