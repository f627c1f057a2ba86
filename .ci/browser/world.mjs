// A small model in a temporary folder, and the pages that `ugre` writes of it.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>";
export const LONG_RELATION = "chem_gene:increases^phosphorylation_and_transport_to_the_nucleus";
export const TRAIN = "train --kg kg.tsv --corpus corpus.jsonl --variant sent+ug --epochs 1 --filters 8 --paths-per-kind 2";

export const folder = mkdtempSync(join(tmpdir(), "ugre-browser-"));
export const file = (name) => resolve(folder, name);
export const parsed = (lines) => lines.split("\n").filter(Boolean).map((line) => JSON.parse(line));
export const triple = ({ head, relation, tail }) => [head, relation, tail].join(" ");
export const statement = (fact) => `${fact.head_name} ${fact.relation_name} ${fact.tail_name}`;
export const decision = ({ head, relation, tail }, verdict, date) => ({ head, relation, tail, verdict, date });
export const ugre = (command) =>
  parsed(execFileSync(resolve(process.argv[2]), [...command.split(" "), "--json"], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" }));

let names = 0;
/** A name that no file has had. A page's storage goes by its path, so a new name is a fresh browser. */
export const freshName = (extension) => `${++names}.${extension}`;

/** Writes a decisions file, and gives its name. */
export function written(decisions, encode = (text) => text) {
  const name = freshName("jsonl");
  writeFileSync(file(name), encode(decisions.map((line) => JSON.stringify(line) + "\n").join("")));
  return name;
}

/** The HTML of a page after `edit` has changed its data, which src/report/curation/packed.rs describes. */
export function edited(html, edit) {
  return html.replace(/(?<=<script id="data" type="application\/json">).*?(?=<\/script>)/, (json) => {
    const data = JSON.parse(json);
    edit(data, (text) => data.texts.push(text) - 1);
    return JSON.stringify(data).replaceAll("<", "\\u003c");
  });
}

/** 40 drugs, each in a sentence with each of 30 diseases. The KG has a fact for one pair in five. */
function writeInputs() {
  const [facts, sentences, pairs] = [[], [], []];
  for (let drug = 0; drug < 40; drug++) {
    for (let disease = 0; disease < 30; disease++) {
      const names = [drug ? `drug${drug}` : MARKUP, `disease${disease}`];
      const kind = (drug + disease) % 10;
      const [verb, relation] = [["treats", "causes"][kind] ?? "meets", ["treats", LONG_RELATION][kind]];
      if (relation) facts.push(`C${drug}\t${relation}\tD${disease}`);
      if (drug < 5) pairs.push(`C${drug}\t${relation ?? "NA"}\tD${disease}`);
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
  for (const [name, lines] of [["kg.tsv", facts], ["corpus.jsonl", sentences], ["pairs.tsv", pairs]]) writeFileSync(file(name), lines.join("\n"));
}

/** Runs a command that writes a page, and gives the lines that it prints and the page. */
export function reported(command) {
  const name = freshName("html");
  return [ugre(`${command} --report ${name}`), readFileSync(file(name), "utf8")];
}

writeInputs();
ugre(`${TRAIN} --out model`);
/** Twelve findings, and their page. */
export const [FOUND, PAGE] = reported("discover model --top 12");
