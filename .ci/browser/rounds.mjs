// From one round of curation to the next, and pages that are large or hold markup.

import assert from "node:assert/strict";

import { FOUND, MARKUP, PAGE, TRAIN, edited, freshName, reported, triple, ugre } from "./world.mjs";

const [[MARKED], MARKED_PAGE] = reported("discover model --entity C0 --top 1");
const LARGE = edited(PAGE, (data, place) => {
  const copy = ([ids, ...rest], index) => [[place(`C:${index}`), ...ids.slice(1)], ...rest];
  data.facts = Array.from({ length: 10_000 }, (_, index) => copy(data.facts[index % 12], index));
});

/** The model that was trained with the first run's decisions. The other runs save the same verdicts. */
let next;

export default {
  async "the next round leaves judged facts out and carries their decisions forward"(you) {
    await you.open();
    await you.assertShows(FOUND[0]);
    assert.equal((await you.texts(".path")).length, FOUND[0].evidence.filter((piece) => piece.kind === "path").length);
    // Accept, reject, pass over one, reject by mistake, undo, accept.
    await you.type("arjrza");
    const first = await you.save();
    const expected = { [triple(FOUND[0])]: "accepted", [triple(FOUND[1])]: "rejected", [triple(FOUND[3])]: "accepted" };
    assert.deepEqual(first.verdicts, expected);
    assert.equal(first.lines[0].sources[0], FOUND[0].evidence.find((piece) => piece.kind === "sentence").hops[0].source);

    const [again, page] = reported(`discover model --top 9 --decisions ${first.name}`);
    assert.deepEqual(again.map(triple), FOUND.map(triple).filter((fact) => !expected[fact]));
    await you.begin(you.width);
    await you.open(page);
    await you.type("a");
    const second = await you.save();
    assert.deepEqual(second.lines.slice(0, 3), first.lines);
    assert.deepEqual(second.verdicts, { ...expected, [triple(again[0])]: "accepted" });

    if (!next) ugre(`${TRAIN} --out ${(next = freshName("model"))} --decisions ${second.name}`);
    assert(ugre(`explain ${next} ${again[0].head} ${again[0].tail} --relation ${again[0].relation}`)[0].known);
  },

  async "markup in a name, a sentence or a source is text"(you) {
    await you.open(MARKED_PAGE);
    await you.type("az");
    await you.assertShows(MARKED);
    assert.deepEqual((await you.texts(".sentence mark")).slice(0, 2), [MARKUP, MARKED.tail_name]);
    assert.deepEqual(await you.texts("img, main script, #notice script, main a"), []);
    assert.equal(await you.page.evaluate(() => window.ran), undefined);
  },

  async "of 10,000 facts, only the rows in view are drawn"(you) {
    await you.open(LARGE);
    await you.press("End");
    assert.equal(await you.text("#shown"), "10,000 of 10,000 facts");
    assert.match(await you.text("#ids"), /C:9999/);
    assert((await you.texts(".row")).length < 50 && (await you.texts("#row9999")).length === 1);
  },
};
