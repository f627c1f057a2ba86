// Drives the curation page in headless Chromium, from opening it to a second run that honours its decisions.
//
//   npm install --prefix DEPS playwright-core
//   NODE_PATH=DEPS/node_modules node .ci/browser.mjs path/to/ugre

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");

const FACTS = 10_000;
const MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>";
const folder = mkdtempSync(join(tmpdir(), "ugre-browser-"));
const file = (name) => join(folder, name);
const parsed = (lines) => lines.split("\n").filter(Boolean).map((line) => JSON.parse(line));
const triple = ({ head, relation, tail }) => [head, relation, tail].join(" ");
const ugre = (command) =>
  parsed(execFileSync(resolve(process.argv[2]), [...command.split(" "), "--json"], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" }));

/** 130 drugs, each in a sentence with each of 50 diseases. The KG has a fact for one pair in five. */
function writeInputs() {
  const [facts, sentences] = [[], []];
  for (let drug = 0; drug < 130; drug++) {
    for (let disease = 0; disease < 50; disease++) {
      const names = [drug ? `drug${drug}` : MARKUP, `disease${disease}`];
      const verb = ["treats", "causes"][(drug + disease) % 10] ?? "meets";
      if (verb !== "meets") facts.push(`C${drug}\t${verb}\tD${disease}`);
      // The first character takes two UTF-16 units but is one code point.
      const second = 2 + names[0].length + verb.length + 2;
      const mentions = [
        { id: `C${drug}`, type: "Drug", span: [2, 2 + names[0].length] },
        { id: `D${disease}`, type: "Disease", span: [second, second + names[1].length] },
      ];
      const source = drug ? `doc:${drug}.${disease}` : "javascript:window.ran=1";
      sentences.push(JSON.stringify({ text: `💊 ${names[0]} ${verb} ${names[1]}.`, mentions, source }));
    }
  }
  writeFileSync(file("kg.tsv"), facts.join("\n"));
  writeFileSync(file("corpus.jsonl"), sentences.join("\n"));
}

/** Runs a step, and fails if it takes longer than a curator would put up with, even on a busy machine. */
async function quickly(what, seconds, step) {
  const start = performance.now();
  await step();
  const taken = performance.now() - start;
  console.log(`${what}: ${taken.toFixed(0)} ms`);
  assert(taken < 1000 * seconds, `${what} is slow`);
}

async function curate(browser) {
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(file|blob):/.test(request.url()) || faults.push(request.url()));
  const text = (selector) => page.locator(selector).first().textContent();
  const press = async (keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const save = async (name) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    await download.saveAs(file(name));
    return parsed(readFileSync(file(name), "utf8"));
  };
  const assertShows = async (fact) => assert.equal(await text("#statement"), `${fact.head_name} ${fact.relation_name} ${fact.tail_name}`);

  const train = "train --kg kg.tsv --corpus corpus.jsonl --variant sent+ug --epochs 1 --filters 8 --paths-per-kind 2";
  ugre(`${train} --out model`);
  const found = ugre(`discover model --top ${FACTS} --report first.html`);
  assert.equal(found.length, FACTS);

  await quickly(`opening ${FACTS} facts`, 10, () => page.goto(pathToFileURL(file("first.html")).href));
  assert.equal(await text("#shown"), "10,000 of 10,000 facts");
  assert((await page.locator(".row").count()) < 50, "rows out of view are drawn");
  await assertShows(found[0]);
  assert.equal(await page.locator(".path").count(), found[0].evidence.filter((piece) => piece.kind === "path").length);
  await quickly("going to the last fact", 2, () => press(["End"]));
  await assertShows(found.at(-1));

  // Markup in a name, a sentence or a source is text.
  await quickly("searching", 2, () => page.fill("#search", "<script>"));
  const marked = found.filter((fact) => fact.head === "C0");
  assert.equal(await text("#shown"), `${marked.length} of 10,000 facts`);
  await page.click("#row0");
  await assertShows(marked[0]);
  assert.deepEqual(await page.locator(".sentence").first().locator("mark").allTextContents(), [MARKUP, marked[0].tail_name]);
  assert.equal(await page.locator("main img, main script, main a").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
  await page.click("#rejected");
  await page.fill("#search", "");

  const floor = (found[999].score + found[1000].score) / 2;
  await page.selectOption("#relation", "causes");
  await page.fill("#score", String(floor));
  const passing = found.filter((fact) => fact.relation === "causes" && fact.score >= floor);
  assert.equal(await text("#shown"), `${passing.length.toLocaleString("en")} of 10,000 facts`);
  await page.selectOption("#relation", "");
  await page.fill("#score", "");
  await page.selectOption("#verdict", "open");

  // Accept, reject, pass over one, reject by mistake, undo, accept.
  const open = found.filter((fact) => fact !== marked[0]);
  await press(["Escape", "Home"]);
  await quickly("six keys", 3, () => press("arjrza"));
  await page.reload();
  assert.equal(await text("#tally"), "2 accepted · 2 rejected · 9,996 open · not saved to a file yet");
  await assertShows(open[2]);
  const first = await save("first.jsonl");
  const verdicts = (decisions) => Object.fromEntries(decisions.map((decision) => [triple(decision), decision.verdict]));
  const expected = Object.fromEntries(
    [[marked[0], "rejected"], [open[0], "accepted"], [open[1], "rejected"], [open[3], "accepted"]].map(([fact, verdict]) => [triple(fact), verdict]),
  );
  assert.deepEqual(verdicts(first), expected);
  const sentence = open[0].evidence.find((piece) => piece.kind === "sentence");
  assert.equal(first.find((decision) => triple(decision) === triple(open[0])).sources[0], sentence.hops[0].source);

  // The second run leaves the judged facts out, and its page carries their decisions forward.
  const again = ugre("discover model --top 50 --decisions first.jsonl --report second.html");
  assert.deepEqual(again.map(triple), found.map(triple).filter((fact) => !expected[fact]).slice(0, 50));
  await page.goto(pathToFileURL(file("second.html")).href);
  await press("a");
  const second = await save("second.jsonl");
  assert.deepEqual(second.slice(0, 4), first);
  assert.deepEqual(verdicts(second), { ...expected, [triple(again[0])]: "accepted" });

  ugre(`${train} --out next --decisions second.jsonl`);
  assert(ugre("discover next --top 99999 --evidence 0").every((fact) => !verdicts(second)[triple(fact)]));
  assert(ugre(`explain next ${open[0].head} ${open[0].tail} --relation ${open[0].relation}`)[0].known);

  // A page that knows nothing of a file continues from it, also after a reload, and refuses any other file.
  ugre("discover model --top 2 --report third.html");
  await page.goto(pathToFileURL(file("third.html")).href);
  await page.setInputFiles("#file", file("kg.tsv"));
  await page.getByText("line 1 of kg.tsv is not a decision").waitFor();
  await page.setInputFiles("#file", file("second.jsonl"));
  await page.getByText("Loaded 5 decisions").waitFor();
  await page.reload();
  assert.deepEqual(verdicts(await save("third.jsonl")), verdicts(second));
  assert.deepEqual(faults, []);
}

const onPath = (name) => process.env.PATH.split(delimiter).map((directory) => join(directory, name));
const executablePath = ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);
assert(executablePath, "no chromium is on PATH");
const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
try {
  writeInputs();
  await curate(browser);
  console.log("the page works");
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
