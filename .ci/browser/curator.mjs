// A browser tab, with what a curator does in it and sees there.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { PAGE, file, freshName, parsed, statement, triple } from "./world.mjs";

/** Waits until `test` gives something, and gives that. The limit is only there to end a run that has failed. */
export async function until(what, test) {
  for (const start = Date.now(); Date.now() < start + 30_000; await sleep(20)) {
    const result = await test();
    if (result) return result;
  }
  assert.fail(`waited in vain for ${what}`);
}

export class Curator {
  faults = [];

  static async in(context, downloads) {
    const curator = Object.assign(new Curator(), { context, downloads, page: await context.newPage() });
    const fault = (message) => curator.faults.push(message);
    curator.page.on("pageerror", (error) => fault(error.message));
    curator.page.on("console", (message) => message.type() === "error" && fault(message.text()));
    curator.page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || fault(request.url()));
    curator.page.on("dialog", (dialog) => dialog.accept());
    return curator;
  }

  /** Starts a scenario, at a path of its own. */
  async begin(width, path = file(freshName("html"))) {
    Object.assign(this, { path, faults: [] });
    if (width !== this.width) await this.page.setViewport({ width, height: 844 });
    this.width = width;
  }

  /** Writes a page to the scenario's path, and opens it. */
  async open(html = PAGE) {
    writeFileSync(this.path, html);
    await this.visit();
  }

  async visit() {
    await this.page.goto(pathToFileURL(this.path).href);
    await this.started();
  }

  async reload() {
    await this.page.reload();
    await this.started();
  }

  /** The curation page starts a moment after it has loaded. */
  started = () => until("the start", () => this.page.evaluate(() => document.getElementById("shown")?.textContent !== ""));
  /** Waits until the page has been laid out and has answered any change of size. */
  settled = () => this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

  /** Runs `steps` in a second tab on the same page. */
  async inAnotherTab(steps, context = this.context) {
    const other = await Curator.in(context, this.downloads);
    await other.begin(this.width, this.path);
    await other.visit();
    await steps(other);
    this.faults.push(...other.faults);
    await other.page.close();
    await this.page.bringToFront();
  }

  texts = (selector) => this.page.evaluate((selector) => Array.from(document.querySelectorAll(selector), (node) => node.textContent), selector);
  text = async (selector) => (await this.texts(selector)).join("");
  value = (id) => this.page.evaluate((id) => document.getElementById(id).value, id);
  click = (selector, options) => this.page.click(selector, options);
  answer = (label) => this.click(`xpath/.//*[@id="notice"]//button[.="${label}"]`);
  /** Types characters, which are the page's keys unless a box has the focus. */
  type = (characters) => this.page.keyboard.type(characters);

  /** Presses keys by name, such as "End" or "Control+z". */
  async press(...chords) {
    for (const keys of chords.map((chord) => chord.split("+"))) {
      for (const key of keys) await this.page.keyboard.down(key);
      for (const key of keys.reverse()) await this.page.keyboard.up(key);
    }
  }

  /** Picks an option, and leaves the focus on the dropdown, as the mouse does. */
  async pick(id, value) {
    await this.page.focus(`#${id}`);
    await this.page.select(`#${id}`, value);
  }

  /** Replaces what a box holds, and leaves it. */
  async fill(id, text) {
    await this.page.evaluate((id) => document.getElementById(id).focus(), id);
    await this.press("Control+a", "Backspace");
    await this.type(text);
    await this.press("Escape");
  }

  /** Downloads the decisions. Gives the file's name, its lines, and the verdicts by triple. */
  async save() {
    await this.type("s");
    // Firefox makes an empty file first, and fills one whose name ends in ".part".
    const isWhole = (names) => names.length === 1 && names[0].endsWith(".jsonl") && readFileSync(join(this.downloads, names[0]), "utf8").endsWith("\n");
    await until("the download", () => isWhole(readdirSync(this.downloads)));
    const name = freshName("jsonl");
    renameSync(join(this.downloads, readdirSync(this.downloads)[0]), file(name));
    const lines = parsed(readFileSync(file(name), "utf8"));
    return { name, lines, verdicts: Object.fromEntries(lines.map((line) => [triple(line), line.verdict])) };
  }

  async load(name) {
    await this.page.evaluate(() => document.getElementById("notice-load")?.remove());
    await (await this.page.$("#file")).uploadFile(file(name));
    return until("the load", () => this.text("#notice-load"));
  }

  async assertShows(fact) {
    assert.equal(await this.text("#statement"), statement(fact));
  }

  async assertTally(accepted, rejected) {
    assert.match(await this.text("#tally"), new RegExp(`^${accepted} accepted · ${rejected} rejected`));
  }

  async assertNotice(words) {
    assert.match(await this.text("#notice"), words);
  }

  isUnsaved = async () => (await this.text("#tally")).includes("not saved");
}
