// Keys, filters and the place in the list.

import assert from "node:assert/strict";

import { FOUND, LONG_RELATION, PAGE, decision, edited, written } from "./world.mjs";

/** The page with the long relation on every second fact. */
export const MIXED = edited(PAGE, ({ facts }, place) => {
  facts.forEach(([ids, names], index) => (ids[1] = names[1] = place(index % 2 ? LONG_RELATION : "treats")));
  facts.forEach(([ids], index) => (ids[2] = place(`GENE:${[4318, 431, 43][index] ?? index}`)));
});

/** The page as a model with a reader would fill it: stated, denied, mentioned, and then with no sentence. */
export const READ = edited(MIXED, ({ facts }) =>
  facts.forEach((fact, index) => {
    const stance = ["states", "states", "denies", "mentions", "mentions", "mentions"][index];
    fact[5] = fact[5].filter(([, , isPath]) => isPath || stance);
    for (const piece of fact[5]) if (!piece[2]) piece[4] = stance;
    fact.splice(6, 2, index < 2 ? 0.875 : 0.125, index >= 2);
  }),
);

export default {
  async "a key after a choice in a dropdown judges the fact, but typing to find an option does not"(you) {
    await you.open(MIXED);
    await you.pick("relation", LONG_RELATION);
    await you.type("a");
    await you.assertTally(1, 0);
    assert.equal(await you.value("relation"), LONG_RELATION);
    await you.press("Tab");
    await you.type("rejecta");
    await you.assertTally(1, 0);
  },

  async "Escape leaves the search as it is"(you) {
    await you.open(MIXED);
    await you.type("/gene:431");
    await you.press("Escape");
    await you.type("a");
    assert.deepEqual([await you.value("search"), await you.text("#shown")], ["gene:431", "2 of 12 facts"]);
    await you.assertTally(1, 0);
  },

  async "filters and the place outlast a reload and a search"(you) {
    await you.open(MIXED);
    await you.pick("relation", "treats");
    await you.fill("search", "gene");
    await you.type("jjj");
    const view = async () => [await you.text("#ids"), await you.text("#shown"), await you.value("relation"), await you.value("search")];
    const before = await view();
    assert.match(before[0], /GENE:6$/);
    await you.reload();
    assert.deepEqual(await view(), before);
    for (const search of ["gene:43", "nothing"]) {
      await you.fill("search", search);
      await you.fill("search", "gene");
      assert.deepEqual(await view(), before);
    }
  },

  async "undo by mouse, by finger and by Ctrl+Z"(you) {
    await you.open();
    await you.type("aaaa");
    await you.click("#undo");
    await you.assertTally(3, 0);
    await you.press("Control+z");
    await you.assertTally(2, 0);
    await you.page.tap("#undo");
    await you.page.waitForFunction(() => document.getElementById("tally").textContent.startsWith("1 accepted"));
    await you.assertShows(FOUND[1]);
  },

  async "the exact id comes first, and a score passes as it is shown"(you) {
    await you.open(edited(MIXED, ({ facts }) => facts.forEach((fact, index) => (fact[2] = [0.95, 0.8951, 0.8949][index] ?? 0.1))));
    await you.fill("score", "0.9");
    assert.deepEqual(await you.texts(".row .score"), ["0.95", "0.90"]);
    await you.fill("score", "");
    await you.fill("search", "GENE:43");
    assert.deepEqual(await you.texts(".row .score"), ["0.89", "0.95", "0.90"]);
    assert.match(await you.text("#ids"), /GENE:43$/);
  },

  async "a notice can be dismissed"(you) {
    await you.open();
    const name = written([decision(FOUND[0], "accepted")]);
    for (const dismiss of [() => you.click(".dismiss"), () => you.press("Escape")]) {
      await you.load(name);
      await dismiss();
      await you.assertNotice(/^$/);
    }
  },

  async "stances and stated figures are shown, and filter the list"(you) {
    await you.open();
    assert.equal(await you.text(".stance, .caution, .stated"), "");
    assert(await (await you.page.$("#stance")).isHidden());
    await you.open(READ);
    for (const [value, facts, badges, stated] of [
      ["stated", 2, ["states"], "0.875"],
      ["denied", 1, ["denies"], "0.125"],
      ["mentioned", 3, ["mentions"], "0.125"],
      ["paths", 10, [], "0.125"],
    ]) {
      await you.pick("stance", value);
      await you.press("Escape", "End");
      assert.deepEqual([await you.text("#shown"), await you.texts(".stance")], [`${facts} of 12 facts`, badges]);
      assert((await you.text("#ids")).includes(`Stated ${stated}`));
      assert.equal(/only by paths/.test(await you.text("#evidence")), value !== "stated");
    }
  },
};
