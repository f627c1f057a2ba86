// Decisions and their files. The rules are those of src/formats/decisions.rs.

const VERDICTS = ["accepted", "rejected"];

/** The moment of a decision in milliseconds, or minus infinity if it has no date in ISO 8601 form. */
function timeOf({ date }) {
  const parts = typeof date === "string" && date.trim().match(/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*)(?:Z|([+-]\d\d):?(\d\d)?)?)?$/i);
  if (!parts) return -Infinity;
  const [, day, time = "23:59:59.999", hours = "+00", minutes = "00"] = parts;
  return Date.parse(`${day}T${time}${hours}:${minutes}`) || -Infinity;
}

/** The date for a decision that replaces `previous`. It is the later one even if this machine's clock is behind. */
const dateAfter = (previous) => new Date(Math.max(Date.now(), previous ? timeOf(previous) + 1 : 0)).toISOString();

/** A line of a decisions file. A fact of this page brings its names, its score, its best sentence and the sources of its sentences. */
function decisionOn(key, verdict, date) {
  const [head, relation, tail] = JSON.parse(key);
  const fact = factsByKey.get(key);
  if (!fact) return { head, relation, tail, verdict, date };
  const said = ({ places }) => ({ sentence: text(hops[places[0]][2]), source: text(hops[places[0]][5]) });
  const sources = [...new Set(fact.evidence.filter(({ isPath }) => !isPath).flatMap((piece) => said(piece).source ?? []))];
  const notes = { head_name: fact.names[0], tail_name: fact.names[2], score: fact.score, ...(fact.best && said(fact.best)), sources };
  return { head, relation, tail, verdict, ...notes, date };
}

const isSame = (one, other) => one?.verdict === other?.verdict && timeOf(one ?? {}) === timeOf(other ?? {});

function nameOf(decision) {
  const { head, relation, tail, head_name, tail_name } = decision;
  return (factsByKey.get(keyOf(decision))?.names ?? [head_name ?? head, relation, tail_name ?? tail]).join(" ");
}

/** Notes in `conflicts` that `winner` overrules `loser`, if their verdicts differ. */
function contest(conflicts, winner, loser) {
  if (!loser || winner.verdict === loser.verdict) return;
  const said = ({ verdict, date }) => (verdict === "open" ? "left open" : verdict) + (date ? ` (${date})` : "");
  conflicts.set(keyOf(winner), `${nameOf(winner)}: ${said(winner)} overrules ${said(loser)}`);
}

/** The decision that stands on each fact, by key: that with the later date, or else the later one. */
function standing(decisions, conflicts) {
  const winners = new Map();
  for (let decision of decisions) {
    const key = keyOf(decision);
    const rival = winners.get(key);
    let time = timeOf(decision);
    if (time === -Infinity && rival?.time > time) {
      time = rival.time + 1;
      decision = { ...decision, date: decision.date ?? new Date(time).toISOString() };
    }
    if (rival?.time > time) {
      contest(conflicts, rival.decision, decision);
    } else {
      contest(conflicts, decision, rival?.decision);
      winners.set(key, { decision, time });
    }
  }
  return new Map(Array.from(winners, ([key, { decision }]) => [key, decision]));
}

function parseDecision(line) {
  // An id may be a whole number, with more digits than a double holds.
  const digits = (_, value, context) => (typeof value === "number" ? (context?.source ?? (Number.isSafeInteger(value) && String(value))) : value);
  const decision = JSON.parse(line);
  for (const field of ["head", "relation", "tail"]) {
    const isNumber = typeof decision[field] === "number";
    decision[field] = (isNumber ? JSON.parse(line, digits)[field].match(/^\d+$/)[0] : decision[field]).trim().normalize();
    if (!decision[field]) throw new TypeError();
  }
  if (!VERDICTS.includes(decision.verdict)) throw new TypeError();
  return decision;
}

async function readDecisions(file) {
  // Unlike `file.text()`, a `FileReader` follows a byte-order mark.
  const reader = new FileReader();
  await new Promise((onloadend) => Object.assign(reader, { onloadend }).readAsText(file));
  if (reader.error) throw new Error(`${file.name} cannot be read`);
  return reader.result.split(/\r\n?|\n/).flatMap((line, index) => {
    try {
      return line.trim() ? [parseDecision(line.trim())] : [];
    } catch {
      throw new Error(`line ${index + 1} of ${file.name} is not a decision`);
    }
  });
}

function download(decisions) {
  const lines = decisions.map((decision) => JSON.stringify(decision) + "\n");
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(element("a", ""), { href, download: "decisions.jsonl" }).click();
}

