// The relations of one pair: shown together, in conflict, and accepted in place of one another.

import assert from "node:assert/strict";

import { LONG_RELATION, decision, edited, reported, triple, ugre, written } from "./world.mjs";

/** All the facts of one drug, so that most of its pairs are listed with both relations. */
const [ALL, ALL_PAGE] = reported("discover model --entity C1 --top 99");
/** A page of one fact, whose pair the KG has no other relation for. */
const [TREATS, TREATS_PAGE] = reported("discover model --relations treats --symmetric treats --entity C1 --top 99");
const ONE = TREATS.find(({ alternatives }) => alternatives?.some(({ known }) => !known));
const ONE_PAGE = edited(TREATS_PAGE, (data) => (data.facts = [data.facts[TREATS.indexOf(ONE)]]));
const OTHER = { ...ONE, relation: LONG_RELATION };

export default {
  async "a pair's facts stand together, and their conflict is marked until one is rejected"(you) {
    const isListedTwice = (fact) => ALL.filter(({ head, tail }) => head === fact.head && tail === fact.tail).length === 2;
    const first = ALL.find(isListedTwice);
    const second = ALL.findLast(({ head, tail }) => head === first.head && tail === first.tail);
    const stranger = ALL.find((fact) => fact.tail !== first.tail);
    await you.open(edited(ALL_PAGE, (data) => (data.facts = [first, stranger, second].map((fact) => data.facts[ALL.indexOf(fact)]))));
    assert.deepEqual(await you.texts("#row0 .conflict, #row1 .conflict, .alternative .conflict"), ["conflict: ", "conflict: ", "conflicts"]);
    await you.type("r");
    await you.assertShows(second);
    assert.deepEqual(await you.texts("#row0 .conflict, #row1 .conflict"), []);
  },

  async "another relation is accepted in place of the proposed one, in a single step"(you) {
    await you.open(ONE_PAGE);
    await you.click("summary");
    await you.click(".instead");
    await you.assertTally(1, 1);
    await you.reload();
    const { name, verdicts } = await you.save();
    assert.deepEqual(verdicts, { [triple(ONE)]: "rejected", [triple(OTHER)]: "accepted" });
    const [accepted, ...rest] = ugre(`accepted model --decisions ${name}`);
    assert.deepEqual([triple(accepted), accepted.sentence, rest], [triple(OTHER), ONE.evidence.find(({ kind }) => kind === "sentence").hops[0].text, []]);

    await you.begin(you.width);
    await you.open(ONE_PAGE);
    await you.click("summary");
    await you.click(".instead");
    await you.type("z");
    await you.assertTally(0, 0);
  },

  async "a second relation is accepted beside the proposed one, and withdrawn"(you) {
    await you.open(ONE_PAGE);
    await you.click("summary");
    await you.click(".too");
    assert.match(await you.text("#tally"), /^1 accepted · 0 rejected · 1 open/);
    await you.click(".withdraw");
    await you.assertTally(0, 0);
  },

  async "a verdict on a symmetric fact covers both orders"(you) {
    await you.open(ONE_PAGE);
    await you.load(written([decision({ head: ONE.tail, relation: "treats", tail: ONE.head }, "rejected", "2027-01-02")]));
    await you.assertTally(0, 1);
  },
};
