// What a curator does: judge, undo, save and load.

/** The steps that can be undone. Each has the entries that it replaced, and for a load the name of what was loaded. */
const undoable = [];

/** Sets some entries, given with their keys, as one step. */
function change(entries, loaded) {
  const replaced = entries.map(([key]) => ({ key, before: ledger.get(key), elsewhere: changesElsewhere.get(key) }));
  undoable.push({ replaced, loaded });
  for (const [key, entry] of entries) put(key, entry);
}

/** A new entry that outdates the fact's present one. */
const entryFor = (key, verdict) => ({ decision: decisionOn(key, verdict, dateAfter(ledger.get(key)?.decision)), state: UNSAVED });

// A judged fact stays in the list until the filters change, so that a slip can be seen and mended.
function judge(verdict, ...others) {
  const fact = shown[place];
  if (!fact) return;
  if (fact === finished && !others.length) return tellDone();
  const wasOpen = isOpen(fact);
  if (wasOpen && verdict === "open") return;
  change([[fact.key, entryFor(fact.key, verdict)], ...others]);
  if (verdict === "open") return choose(place);
  // Someone who works through open facts is not led to a judged one, which the next key would overwrite.
  const next = shown.findIndex((other, index) => index > place && (!wasOpen || isOpen(other)));
  if (next >= 0) return choose(next);
  finished = fact;
  show(place);
  tellDone();
}

/** Gives `claim` a verdict and, in the same step, the chosen fact its `own`, if there is one. */
judgeAlternative = (claim, verdict, own) => {
  const entry = [claim.key, entryFor(claim.key, verdict)];
  if (own) return judge(own, entry);
  change([entry]);
  drawVerdicts();
};

function tellDone() {
  const open = shown.filter(isOpen).length;
  const passed = open ? `, but for ${counted(open, "open fact")} above` : "";
  const choices = open ? { "Go to the first open fact": goToOpen } : {};
  tell("step", `The list is done${passed}. To change a verdict, choose its fact or undo.`, { choices });
}

function undo() {
  const step = undoable.pop();
  if (!step) return tell("step", "There is nothing to undo.");
  refresh();
  const own = step.replaced.filter(({ key, elsewhere }) => elsewhere === changesElsewhere.get(key));
  for (const { key, before } of own) {
    // Once a file may hold a verdict, only a later date can take it back.
    const mayBeFiled = !step.loaded && (step.wasSent || ledger.get(key)?.state !== UNSAVED);
    const fresh = entryFor(key, before?.decision.verdict ?? "open");
    put(key, mayBeFiled ? { ...fresh, decision: { ...fresh.decision, ...before?.decision, date: fresh.decision.date } } : before);
  }
  if (step.loaded) {
    const kept = step.replaced.length - own.length;
    step.afterUndo?.();
    dismiss("load");
    filter();
    return tell("step", `The load of ${step.loaded} is undone${kept ? `, but for ${counted(kept, "fact")} that another tab has judged since` : ""}.`);
  }
  const fact = factsByKey.get(step.replaced[0].key);
  const [name, verdict] = [fact.names.join(" "), verdictOf(fact)];
  reveal(fact.shownWith ?? fact);
  tell("step", own.length ? `Undone: ${name} is ${verdict} again.` : `Not undone: another tab has judged ${name} since, and it stays ${verdict}.`);
}

/** A page is never told whether a download succeeded, so the decisions count as saved only on the curator's word. */
function save() {
  refresh();
  download(allDecisions());
  const sent = [...ledger].filter(([, { state }]) => state !== FILED);
  const mark = (state) => {
    for (const [key, { decision }] of sent) if (isSame(decision, ledger.get(key)?.decision)) put(key, { decision, state });
    drawVerdicts();
  };
  mark(SENT);
  undoable.forEach((step) => (step.wasSent = true));
  const confirm = () => {
    refresh();
    mark(FILED);
  };
  tell("save", "Did your browser save decisions.jsonl?", { choices: { "Yes, it is saved": confirm, "No, try again": save } });
}

async function load(file) {
  const conflicts = new Map();
  let decisions;
  try {
    decisions = standing(await readDecisions(file), conflicts);
  } catch (error) {
    return tell("load", `Nothing was loaded: ${error.message}.`);
  }
  const entries = Array.from(decisions.values(), (decision) => ({ decision, state: FILED }));
  const accept = () => merge(entries, file.name, conflicts);
  if ([...decisions.keys()].some(isOurs)) return accept();
  if (!decisions.size) {
    const choices = { "Choose another file": () => byId("file").click() };
    return tell("load", `Nothing matches: ${file.name} holds no decisions. Is it the right file?`, { choices });
  }
  const cause = `${file.name} holds ${counted(decisions.size, "decision")}, and none is on a fact of this page`;
  tell("load", `Nothing matches: ${cause}. It may belong to another project. Load it all the same?`, {
    choices: { "Load it": accept, "Leave it out": undefined },
  });
}

/** Takes in each of `entries`, unless the ledger has a later one on its fact. */
function merge(entries, name, conflicts) {
  refresh();
  const taken = [];
  for (const entry of entries) {
    const key = keyOf(entry.decision);
    const present = ledger.get(key)?.decision;
    if (present && timeOf(present) > timeOf(entry.decision)) {
      contest(conflicts, present, entry.decision);
    } else {
      contest(conflicts, entry.decision, present);
      taken.push([key, entry]);
    }
  }
  change(taken, name);
  filter();
  if (shown[place] && !isOpen(shown[place])) goToOpen();
  tellConflicts(`Loaded ${counted(entries.length, "decision")} from ${name}. Undo takes the load back.`, conflicts);
}

function tellConflicts(message, conflicts) {
  const warning = conflicts.size ? ` In ${counted(conflicts.size, "conflict")}, the later verdict stands:` : "";
  tell("load", message + warning, { details: conflicts.values() });
}

/** Asks about unsaved entries on other facts, which may be this project's or another's. */
function offer(strays) {
  // They stay in the storage, for a later page that has their facts.
  const leaveOut = () => strays.forEach((entry) => store(keyOf(entry.decision), { ...entry, declined: true }, entry.page));
  const choices = {
    "Add them": () => {
      merge(strays, "the earlier page", new Map());
      undoable.at(-1).afterUndo = leaveOut;
    },
    "Leave them out": leaveOut,
  };
  const what = `An earlier page at this path left ${counted(strays.length, "unsaved decision")} on facts that this page lacks.`;
  tell("strays", `${what} Add them to what this page saves?`, { choices, details: strays.map(({ decision }) => `${nameOf(decision)}: ${decision.verdict}`) });
}

