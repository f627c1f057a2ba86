// No verdict is lost, and none is made by accident.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { until } from "./curator.mjs";
import { FOUND, PAGE, decision, edited, file, reported, triple, written } from "./world.mjs";

const [JANUARY, FEBRUARY] = ["2020-01-01T10:00:00.000Z", "2020-02-01T10:00:00.000Z"];
const FOREIGN = { head: "X", relation: "knows", tail: "Y" };
const [FIRST, SECOND, THIRD] = FOUND;
const rebuilt = (name) => reported(`discover model --top 12 --decisions ${name}`)[1];

export default {
  async "an older file loses to later verdicts, a later one wins, and a load can be undone"(you) {
    await you.open();
    await you.type("aaaaa");
    const { name } = await you.save();
    await you.press("Home");
    await you.type("rrro");
    assert.match(await you.load(name), /In 4 conflicts/);
    await you.assertTally(1, 3);

    await you.load(written([decision(FIRST, "accepted", "2999-01-01"), decision(FOUND[9], "accepted", JANUARY), decision(FOREIGN, "rejected")]));
    await you.assertTally(3, 2);
    await you.click("#undo");
    await you.reload();
    assert.equal(await you.text("#tally"), "1 accepted · 3 rejected · 8 open · not saved to a file yet");
  },

  async "a verdict outdates one from a clock that runs ahead, and an undo outdates what was saved"(you) {
    await you.open();
    const ahead = written([decision(FIRST, "accepted", "2999-01-01T00:00:00Z")]);
    await you.load(ahead);
    await you.press("Home");
    await you.type("r");
    const rejected = await you.save();
    await you.load(ahead);
    await you.assertTally(0, 1);
    await you.type("zz");
    await you.load(rejected.name);
    await you.assertTally(1, 0);
  },

  async "the later date wins between the browser and a page that was rebuilt with a file"(you) {
    await you.open();
    await you.type("aa");
    const { name, lines } = await you.save();
    await you.press("Home");
    await you.type("r");
    await you.open(rebuilt(name));
    await you.assertNotice(/In 1 conflict.*rejected .* overrules accepted/);
    await you.reload();
    assert.deepEqual((await you.save()).verdicts, { [triple(FIRST)]: "rejected", [triple(SECOND)]: "accepted" });

    // The facts are on the page as well, and one line is changed by hand without a new date.
    const earlier = [decision(FIRST, "accepted", "2999-01-01"), { ...lines[1], verdict: "rejected" }];
    await you.open(edited(PAGE, (data) => (data.earlier = earlier)));
    assert.deepEqual((await you.save()).lines, earlier);
  },

  async "unsaved verdicts on facts that a rebuilt page lacks are offered"(you) {
    await you.open();
    await you.type("ar");
    await you.open(edited(PAGE, (data) => data.facts.shift()));
    await you.assertNotice(/left 1 unsaved decision/);
    await you.answer("Add them");
    await you.reload();
    assert.deepEqual((await you.save()).verdicts, { [triple(FIRST)]: "accepted", [triple(SECOND)]: "rejected" });

    // One that is left out after all is still there for a page that has its fact.
    await you.open();
    await you.type("a");
    await you.open(edited(PAGE, (data) => data.facts.splice(2, 1)));
    await you.answer("Add them");
    await you.type("z");
    await you.reload();
    await you.assertNotice(/^$/);
    await you.open();
    await you.assertTally(2, 1);
  },

  async "undo leaves the later verdict of another tab"(you) {
    await you.open();
    await you.type("a");
    await you.inAnotherTab(async (other) => {
      await until("the first tab's verdict", async () => (await other.text("#tally")).startsWith("1 accepted"));
      await other.press("Home");
      await other.type("r");
      await until("the second tab's verdict", async () => (await you.text("#tally")).includes("1 rejected"));
    });
    await you.type("z");
    await you.assertNotice(/Not undone/);
    await you.reload();
    await you.assertTally(0, 1);
  },

  async "a file that matches nothing is loaded only on request"(you) {
    await you.open();
    await you.type("a");
    assert.match(await you.load(written([])), /Nothing matches.*\?/);
    assert.match(await you.load("kg.tsv"), /line 1 of kg.tsv is not a decision/);
    const foreign = written([decision(FOREIGN, "accepted")]);
    assert.match(await you.load(foreign), /Nothing matches.*\?/);
    await you.answer("Leave it out");
    assert.equal((await you.save()).lines.length, 1);
    await you.load(foreign);
    await you.answer("Load it");
    assert.match(await you.text("#tally"), /1 from earlier/);
    await you.type("z");
    await you.reload();
    assert.equal((await you.save()).lines.length, 1);
  },

  async "a double click, a double tap, or Space after a click gives one verdict"(you) {
    await you.open();
    await you.click("#accepted", { count: 2 });
    await you.assertTally(1, 0);
    await you.click("#rejected");
    const position = () => you.page.evaluate(() => scrollY + document.getElementById("evidence").scrollTop);
    await you.page.evaluate(() => document.querySelector(".piece").style.setProperty("height", "3000px"));
    const before = await position();
    await you.press(" ", "Enter");
    await you.assertTally(1, 1);
    assert((await position()) > before, "Space did not scroll");
    // Made in the page, since a driver on a busy machine cannot tap twice in time. They go uncounted, as on some phones.
    await you.page.evaluate(() => {
      const events = ["pointerdown", "click", "pointerdown", "click"].map((type) => new PointerEvent(type, { pointerType: "touch", detail: 1, bubbles: true }));
      events.forEach((event) => document.getElementById("accepted").dispatchEvent(event));
    });
    await you.assertTally(2, 1);
  },

  async "the last fact keeps its verdict until it is chosen again"(you) {
    await you.open();
    await you.press("End");
    await you.type("aro");
    await you.assertNotice(/The list is done, but for 11 open facts/);
    await you.reload();
    await you.type("r");
    await you.assertTally(1, 0);
    await you.settled();
    // Rows are drawn anew as the list scrolls, so the click goes to a point and not to an element.
    const { x, y, height } = await you.page.evaluate(() => document.getElementById("row11").getBoundingClientRect().toJSON());
    await you.page.mouse.click(x + 50, y + height / 2);
    await you.type("r");
    await you.assertTally(0, 1);
  },

  async "after a load, keys go to open facts only"(you) {
    await you.open();
    await you.load(written([FIRST, SECOND, FOUND[3]].map((fact) => decision(fact, "accepted", JANUARY))));
    await you.assertShows(THIRD);
    await you.type("rr");
    await you.assertTally(3, 2);
    await you.load(written(FOUND.map((fact) => decision(fact, "accepted", JANUARY))));
    await you.type("r");
    await you.assertTally(10, 2);
  },

  async "undo shows a fact that a filter hides"(you) {
    await you.open();
    await you.type("ja");
    await you.pick("verdict", "rejected");
    await you.type("z");
    await you.assertShows(SECOND);
    await you.assertNotice(/Undone: .* is open again/);
    await you.assertTally(0, 0);
  },

  async "the mark stays when the browser refuses the download"(you) {
    await you.open();
    const refusing = await you.context.browser().createBrowserContext({ downloadBehavior: { policy: "deny" } });
    await you.inAnotherTab(async (other) => {
      await other.type("a");
      await other.click("#save");
      assert(await other.isUnsaved());
      await other.reload();
      assert(await other.isUnsaved());
    }, refusing);
    await refusing.close();
  },

  async "the mark goes for what a confirmed or loaded file holds, and for nothing else"(you) {
    await you.open();
    await you.type("a");
    await you.save();
    await you.type("r");
    await you.answer("Yes, it is saved");
    assert(await you.isUnsaved());
    await you.load((await you.save()).name);
    assert(!(await you.isUnsaved()));
    await you.type("a");
    await you.save();
    await you.answer("Yes, it is saved");
    await you.reload();
    assert(!(await you.isUnsaved()));
  },

  async "the page reads a file as the command does"(you) {
    const numeric = { head: 43, relation: 7, tail: "9007199254740993" };
    const lines = [
      decision(FIRST, "rejected", "2020-01-01T20:00:00-05:00"),
      decision(FIRST, "accepted", "2020-01-02T08:00:00+09:00"),
      decision(SECOND, "accepted", FEBRUARY),
      decision({ ...SECOND, head: ` ${SECOND.head} ` }, "rejected"),
      decision(SECOND, "accepted", FEBRUARY),
      { ...decision(THIRD, "rejected", "2020-01-01"), by: "Z" },
      decision(THIRD, "accepted", "2020-01-01 10:30"),
      decision(numeric, "accepted", "last week"),
    ];
    const name = written(lines, (text) => Buffer.from("\ufeff" + text.replace(/"(9007\d+)"/, "$1").replaceAll("\n", "\r\n"), "utf16le"));
    await you.open(edited(PAGE, (data, place) => (data.facts[3][0] = ["43", "7", numeric.tail].map(place))));
    await you.load(name);
    await you.assertTally(1, 3);
    await you.reload();
    let fromCommand;
    edited(rebuilt(name), (data) => (fromCommand = data.earlier));
    const sorted = (decisions) => decisions.sort((a, b) => triple(a).localeCompare(triple(b)));
    assert.deepEqual(sorted((await you.save()).lines), sorted(fromCommand));
  },

  async "what version 0.1.0 left in the storage is kept whole"(you) {
    let loaded;
    const other = { ...decision(FOREIGN, "rejected", JANUARY), by: "Z" };
    const key = ({ head, relation, tail }) => JSON.stringify([head, relation, tail]);
    await you.open(edited(PAGE, ({ facts }) => (loaded = { page: [12, 0, key(FIRST), facts[0][2]].join(), others: [other] })));
    const items = { [key(FIRST)]: ["accepted", FEBRUARY], [key(SECOND)]: ["rejected", null], unsaved: true, loaded };
    await you.page.evaluate((items) => Object.entries(items).forEach(([name, item]) => localStorage.setItem(`ugre ${location.pathname} ${name}`, JSON.stringify(item))), items);
    await you.reload();
    await you.reload();
    assert.equal(await you.text("#tally"), "1 accepted · 1 rejected · 10 open · 1 from earlier · not saved to a file yet");
    const { name, lines } = await you.save();
    const line = (fact) => lines.find((line) => triple(line) === triple(fact));
    assert.deepEqual([line(FOREIGN), line(FIRST).date, line(SECOND).verdict], [other, FEBRUARY, "rejected"]);
    assert(!readFileSync(file(name), "utf8").includes("null"));
  },

  async "verdicts can be saved when the storage is full"(you) {
    await you.open();
    await you.type("a");
    await you.page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("", "QuotaExceededError");
      };
    });
    await you.type("kr");
    await you.assertNotice(/cannot keep your decisions/);
    assert.deepEqual((await you.save()).verdicts, { [triple(FIRST)]: "rejected" });
    await you.answer("Yes, it is saved");
  },
};
