// Both pages can be read at each width.

import assert from "node:assert/strict";

import { READ } from "./navigation.mjs";
import { LONG_RELATION, edited, reported } from "./world.mjs";

const [, REPORT] = reported("eval model --pairs pairs.tsv --keep-overlap");

/** A page with long names, and with paths of four hops. */
const CROWDED = edited(READ, ({ facts, hops }, place) => {
  const [name, relation] = ["2,3,7,8-tetrachlorodibenzo-p-dioxin", LONG_RELATION].map(place);
  const hop = hops.push([name, name, relation, false, null, null]) - 1;
  for (const fact of facts) {
    fact[1][0] = name;
    fact[5].push([0.1, null, true, [hop, hop, hop, hop], null]);
  }
});

/** In the page: the texts of those `inner` elements that reach out of their `outer` ones, or are cut short. */
function overflowing(pairs) {
  const isOut = (node, outer) => {
    const [box, frame] = [node, node.closest(outer)].map((each) => each.getBoundingClientRect());
    const isCut = node instanceof HTMLElement && node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1;
    return isCut || box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1;
  };
  return pairs.flatMap(([inner, outer]) => [...document.querySelectorAll(inner)].filter((node) => isOut(node, outer)).map((node) => node.textContent));
}

/** In the page: the lowest contrast of some elements' text with the colour behind it, as WCAG defines it. */
function lowestContrast(selector) {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([red, green, blue]) => 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05;
  const behind = (node) => {
    const colour = channels(getComputedStyle(node).backgroundColor);
    return colour[3] === 0 ? behind(node.parentElement) : colour;
  };
  const contrast = (node) => {
    const [{ color, opacity }, ground] = [getComputedStyle(node), behind(node)];
    const ratio = luminance(channels(color).map((value, at) => opacity * value + (1 - opacity) * ground[at])) / luminance(ground);
    return Math.max(ratio, 1 / ratio);
  };
  return Math.min(...Array.from(document.querySelectorAll(selector), contrast));
}

const scrollsSideways = (you) => you.page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

export default {
  async "the statement, the paths and a long relation are whole"(you) {
    await you.open(CROWDED);
    await you.pick("relation", LONG_RELATION);
    assert.equal(await you.text("#relation + span"), LONG_RELATION);
    const box = async (selector) => (await you.page.$(selector)).boundingBox();
    const width = you.width;
    // The widths just above this one include those at which the layout changes.
    for (const more of [66, 34, 0]) {
      await you.begin(width + more, you.path);
      await you.settled();
      const pairs = [[".node, .edge, .sentence", ".piece"], [".row .relation", ".row"], [".choice span", ".choice"], ["button", "body"]];
      assert.deepEqual(await you.page.evaluate(overflowing, pairs), []);
      assert((await box("#statement")).width > 300 && !(await scrollsSideways(you)));
    }
    const before = await box("#accepted");
    await you.type("a");
    assert.deepEqual(await box("#accepted"), before, "the button moved from under the pointer");
  },

  async "key hints and badges have enough contrast"(you) {
    await you.open(READ);
    const contrast = await you.page.evaluate(lowestContrast, "kbd, .stance, .row .stated, #tally");
    assert(contrast >= 4.5 && contrast <= 21, `the contrast is ${contrast}`);
  },

  async "the evaluation report is about this model, and its plots can be read"(you) {
    await you.open(REPORT);
    assert.match(await you.page.title(), /“model” on pairs.tsv: AUC \d/);
    assert.doesNotMatch(await you.text("body"), /NYT10|published|authors' AUC/);
    const aucs = await you.page.$$eval("table:has(.weakest) tbody tr", (rows) => rows.map((row) => [Number(row.lastChild.textContent), row.className]));
    assert.deepEqual(aucs.sort(([a], [b]) => a - b).map(([, mark]) => mark), ["weakest", ""]);
    const sizes = await you.page.$$eval("svg text", (labels) => labels.map((label) => parseFloat(getComputedStyle(label).fontSize) * label.ownerSVGElement.getScreenCTM().a));
    assert(sizes.length > 10 && Math.min(...sizes) >= 11.5, `a label has ${Math.min(...sizes)} px`);
    assert.deepEqual(await you.page.evaluate(overflowing, [["svg text", "svg"]]), []);
    assert(!(await scrollsSideways(you)));
  },
};
