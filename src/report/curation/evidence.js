// The chosen fact and its evidence.

function drawFact(fact) {
  const pane = byId("evidence");
  byId("claim").hidden = !fact;
  if (!fact) return pane.replaceChildren(element("p", "remark", facts.length ? "No fact passes the filters." : "No facts were found."));
  const [head, relation, tail] = fact.names;
  byId("statement").replaceChildren(element("mark", "head", head), " ", element("span", "relation", ...breakable(relation)), " ", element("mark", "tail", tail));
  const stated = fact.stated === null ? [] : [`Stated ${fact.stated.toFixed(3)}`];
  const details = [`Score ${fact.score.toFixed(3)}`, ...stated, fact.head, fact.tail, ...(fact.known ? ["already in the graph"] : [])];
  byId("ids").replaceChildren(...details.flatMap((detail) => [" · ", element("span", "", detail)]).slice(1));

  const heaviest = Math.max(0.001, ...fact.evidence.map(({ weight }) => Math.abs(weight)));
  const section = (title, ofPaths) => {
    const own = fact.evidence.filter(({ isPath }) => isPath === ofPaths).sort((a, b) => (b === fact.best) - (a === fact.best));
    const pieces = own.map((each) => piece(each, heaviest));
    return pieces.length ? [element("h3", "", title), ...pieces] : [];
  };
  const remark = fact.evidence.length
    ? "A weight is how far the score falls without that piece. Arrows are facts of the graph; dotted lines are sentences."
    : "This page was made without evidence.";
  const caution = fact.onlyPaths ? [element("p", "caution", "No sentence states this fact. It is supported only by paths.")] : [];
  if (fact.impliedBy) caution.push(element("p", "caution", "The graph implies this fact, since it has: ", ...fact.impliedBy.flatMap((name) => [element("span", "", name), " "])));
  const newNames = [fact.names[0], fact.names[2]].filter((_, side) => fact.isNew[side]);
  caution.push(...newNames.map((name) => element("p", "remark", "New entity, with no fact in the graph: ", element("span", "", name))));
  const relations = Object.assign(element("div", ""), { id: "relations" });
  pane.replaceChildren(...caution, relations, ...section("Sentences", false), ...section("Paths", true), element("p", "remark", remark));
  pane.scrollTop = 0;
  scrollBy(0, Math.min(0, pane.parentElement.getBoundingClientRect().top));
}

/** Scrolls by nearly a screen. In a small window the evidence scrolls with the whole page. */
function scrollEvidence(direction) {
  const pane = byId("evidence");
  if (getComputedStyle(pane).overflowY === "auto") pane.scrollBy(0, 0.85 * direction * pane.clientHeight);
  else scrollBy(0, 0.85 * direction * (innerHeight - byId("claim").offsetHeight));
}

function piece({ weight, attention, isPath, places, stance }, heaviest) {
  const steps = places.map((at) => {
    const [from, to, label, backwards, spans, source, isNew] = hops[at];
    return { from: text(from), to: text(to), label: text(label), backwards, spans, source: text(source), isNew };
  });
  const scale = element("div", `weight ${weight < 0 ? "against" : "for"}`, (weight < 0 ? "−" : "+") + Math.abs(weight).toFixed(3));
  scale.style.setProperty("--share", `${(100 * Math.abs(weight)) / heaviest}%`);
  if (attention !== null) scale.title = `Attention ${attention.toFixed(3)}`;
  const badge = stance ? [element("span", `stance ${stance}`, stance), " "] : [];
  if (steps[0].isNew) badge.unshift(element("span", "badge new", "new"), " ");
  return element("div", "piece", scale, element("div", "", ...(isPath ? path(steps) : [sentence(steps[0], ["head", "tail"], ...badge)])));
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

