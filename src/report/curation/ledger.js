// The ledger holds an entry, `{ decision, state }`, for each judged fact. Each entry is also an item in the browser's
// storage, so a reload loses nothing and tabs share their work. A verdict that was withdrawn stays as the verdict
// "open", with its date, so that an older file cannot bring it back.

/** The states of an entry: only in the browser, handed to the browser as a download, or known to be in a file. */
const [UNSAVED, SENT, FILED] = [0, 1, 2];
const SCOPE = `ugre ${location.pathname} `;
/** How version 0.1.0 told apart the pages that have had one path. */
const FINGERPRINT = [facts.length, earlier.length, ranking[0]?.key, ranking[0]?.score].join();
/** Tells this page from others that have had its path. It is short, since each stored item holds it. */
const PAGE = Array.from(FINGERPRINT + JSON.stringify(earlier)).reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) | 0, 0);

const builtIn = new Map(Array.from(standing(earlier, new Map()), ([key, decision]) => [key, { decision, state: FILED }]));
const ledger = new Map(builtIn);
/** How often another tab has changed each entry. */
const changesElsewhere = new Map();
let storageWorks = true;

const verdictOf = (fact) => ledger.get(fact.key)?.decision.verdict ?? "open";
const allDecisions = () => Array.from(ledger.values(), ({ decision }) => decision).filter(({ verdict }) => verdict !== "open");
const isUnsaved = () => [...ledger.values()].some(({ state }) => state !== FILED);
const isOurs = (key) => factsByKey.has(key) || builtIn.has(key);

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    if (storageWorks) tell("storage", "This browser cannot keep your decisions for you. Save them before you close or reload the page.");
    storageWorks = false;
  }
}

/** Writes an item. Storage is small, so a decision is spelt out only if the page could not make it again. */
function store(key, entry, page = PAGE) {
  if (!entry) return withStorage((storage) => storage.removeItem(SCOPE + key));
  const { decision, state, declined } = entry;
  const { verdict, date } = decision;
  const isPlain = JSON.stringify(decision) === JSON.stringify(decisionOn(key, verdict, date));
  const item = { ...(isPlain ? { verdict, date } : { decision }), state, declined, page };
  withStorage((storage) => storage.setItem(SCOPE + key, JSON.stringify(item)));
}

function entryOf(key, item) {
  const { verdict, date, decision = decisionOn(key, verdict, date), ...rest } = JSON.parse(item);
  return { decision, ...rest };
}

/** This path's items by name, without the scope. */
function storedItems() {
  const items = withStorage((storage) => Object.entries(storage)) ?? [];
  return new Map(items.filter(([name]) => name.startsWith(SCOPE)).map(([name, item]) => [name.slice(SCOPE.length), item]));
}

/** Whether an item is an entry in the present form. */
const isEntry = (key, item) => key.startsWith("[") && !item?.startsWith("[");

/** Sets the entry of a fact, or removes it if there is none. */
function put(key, entry) {
  if (entry) ledger.set(key, entry);
  else ledger.delete(key);
  store(key, entry);
}

/** Whether a stored entry stands against the page's own. One that this page stored has been weighed against it already. */
function prevails(key, { decision, page }) {
  if (page === PAGE) return true;
  return builtIn.has(key) ? timeOf(decision) > timeOf(builtIn.get(key).decision) : factsByKey.has(key);
}

/** Takes in an item that another tab may have written or removed. */
function takeIn(key, item) {
  if (!isEntry(key, item)) return;
  const entry = item ? entryOf(key, item) : builtIn.get(key);
  if (item && !prevails(key, entry)) return;
  if (!isSame(entry?.decision, ledger.get(key)?.decision)) changesElsewhere.set(key, (changesElsewhere.get(key) ?? 0) + 1);
  if (entry) ledger.set(key, entry);
  else ledger.delete(key);
}

/** Reads the storage again, since a tab that was asleep may have missed its events. After a failed write it is stale. */
function refresh() {
  if (storageWorks) storedItems().forEach((item, key) => takeIn(key, item));
}

/** The items of version 0.1.0 as entries: `[verdict, date]` for a fact of the page, and the rest under "loaded". */
function oldEntries(items) {
  const state = items.has("unsaved") ? SENT : FILED;
  const loaded = JSON.parse(items.get("loaded") ?? "{}");
  const others = (loaded.others ?? []).map((decision) => ({ decision, state, page: loaded.page === FINGERPRINT ? PAGE : null }));
  const own = [...items].filter(([key, item]) => key.startsWith("[") && !isEntry(key, item)).map(([key, item]) => {
    const [verdict, date] = JSON.parse(item);
    return { decision: decisionOn(key, verdict, date ?? undefined), state, page: null };
  });
  return [...others, ...own];
}

/** Fills the ledger from the storage. Gives the conflicts with the page's own decisions, and the unsaved entries that
 * an earlier page at this path left on other facts. */
function restore() {
  const items = storedItems();
  const entries = new Map();
  for (const entry of oldEntries(items)) entries.set(keyOf(entry.decision), entry);
  for (const [key, entry] of entries) if (!items.has(key) || !isEntry(key, items.get(key))) store(key, entry, entry.page);
  if (storageWorks) ["unsaved", "loaded"].forEach((name) => store(name, undefined));
  for (const [key, item] of items) if (isEntry(key, item)) entries.set(key, entryOf(key, item));

  const [conflicts, strays] = [new Map(), []];
  for (const [key, entry] of entries) {
    const rival = builtIn.get(key);
    if (rival && entry.page !== PAGE) {
      const [winner, loser] = prevails(key, entry) ? [entry, rival] : [rival, entry];
      contest(conflicts, winner.decision, loser.decision);
      put(key, winner);
    } else if (prevails(key, entry)) {
      ledger.set(key, entry);
    } else if (entry.state !== FILED && entry.decision.verdict !== "open" && !entry.declined) {
      strays.push(entry);
    }
  }
  return { conflicts, strays };
}

