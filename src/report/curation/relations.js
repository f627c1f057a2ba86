// The relations that the chosen fact's pair could have, among which the curator picks.

/** What judges one of them. The actions set it. */
let judgeAlternative;

/** Whether one of a fact's alternatives conflicts with it, and is in the KG, accepted, or still open in the list. */
const isRival = ({ conflicts, known, claim }) =>
  conflicts && (known || verdictOf(claim) === "accepted" || (!claim.shownWith && verdictOf(claim) === "open"));

/** Those that are listed, known or judged stand in the open, and the rest are folded away. */
function relationsOf(fact) {
  const isProminent = ({ known, claim }) => known || !claim.shownWith || verdictOf(claim) !== "open";
  const rest = fact.alternatives.filter((each) => !isProminent(each)).map(alternativeLine);
  const fold = element("details", "", element("summary", "", `Accept another relation (${count(rest.length)})`), ...rest);
  return [...fact.alternatives.filter(isProminent).map(alternativeLine), ...(rest.length ? [fold] : [])];
}

function alternativeLine({ name, score, stated, known, conflicts, claim }) {
  const verdict = verdictOf(claim);
  const badge = (className, label) => element("span", `badge ${className}`, label);
  const button = (label, className, ...verdicts) =>
    Object.assign(element("button", className, label), { onclick: (event) => event.detail > 1 || judgeAlternative(claim, ...verdicts) });
  const choices = verdict === "open"
    ? [button("Accept instead", "instead", "accepted", "rejected"), button("Accept too", "too", "accepted")]
    : [button("Leave open", "withdraw", "open")];
  return element(
    "div",
    "alternative",
    element("span", "name", ...breakable(name)),
    element("span", "figures", `score ${score.toFixed(2)}${stated === null ? "" : `, stated ${stated.toFixed(2)}`}`),
    ...(conflicts ? [badge("rejected conflict", "conflicts")] : []),
    ...(known ? [badge("", "in the graph")] : []),
    ...(verdict === "open" ? [] : [badge(verdict, verdict)]),
    ...(known && verdict === "open" ? [] : [element("span", "choices", ...choices)]),
  );
}

function drawRelations(fact) {
  const pane = byId("relations");
  if (!fact || !pane) return;
  const wasUnfolded = pane.querySelector("details")?.open ?? false;
  pane.replaceChildren(...(fact.alternatives.length ? [element("h3", "", "Other relations for this pair"), ...relationsOf(fact)] : []));
  pane.querySelector("details")?.toggleAttribute("open", wasUnfolded);
}
