// Runs each scenario of browser/ in headless Chromium and Firefox, in a narrow, a middling and a wide window.
//
//   npm install --prefix DEPS puppeteer-core
//   NODE_PATH=DEPS/node_modules node .ci/browser.mjs path/to/ugre [PATTERN]
//
// PATTERN chooses among runs by their names, such as "firefox 390: undo".

import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";

import { Curator } from "./browser/curator.mjs";
import layout from "./browser/layout.mjs";
import navigation from "./browser/navigation.mjs";
import relations from "./browser/relations.mjs";
import rounds from "./browser/rounds.mjs";
import verdicts from "./browser/verdicts.mjs";
import { file, folder } from "./browser/world.mjs";

const puppeteer = createRequire(import.meta.url)("puppeteer-core");

const WIDTHS = [390, 768, 1280];
/** Neither browser can look up a host. */
const BROWSERS = {
  chromium: { browser: "chrome", programs: ["chromium", "chromium-browser"], args: ["--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"] },
  firefox: { browser: "firefox", programs: ["firefox-esr", "firefox"], extraPrefsFirefox: { "network.dns.disabled": true } },
};
const pattern = new RegExp(process.argv[3] ?? "");
const outcomes = { passed: 0, failed: 0 };

async function runIn(name, { programs, ...options }) {
  const onPath = (program) => process.env.PATH.split(delimiter).map((directory) => join(directory, program));
  const executablePath = programs.flatMap(onPath).find(existsSync);
  assert(executablePath, `no ${name} is on PATH`);
  const downloadPath = file(`${name}-downloads`);
  mkdirSync(downloadPath);
  const browser = await puppeteer.launch({ executablePath, timeout: 120_000, ...options });
  try {
    const context = await browser.createBrowserContext({ downloadBehavior: { policy: "allow", downloadPath } });
    const curator = await Curator.in(context, downloadPath);
    for (const width of WIDTHS) {
      for (const [title, scenario] of Object.entries({ ...verdicts, ...navigation, ...layout, ...relations, ...rounds })) {
        const run = `${name} ${width}: ${title}`;
        if (!pattern.test(run)) continue;
        try {
          await curator.begin(width);
          await scenario(curator);
          assert.deepEqual(curator.faults, []);
          outcomes.passed++;
        } catch (error) {
          console.error(`FAILED ${run}\n${error.stack}\n${curator.faults.join("\n")}`);
          outcomes.failed++;
        }
      }
    }
  } finally {
    await browser.close();
  }
}

const results = await Promise.allSettled(Object.entries(BROWSERS).map((browser) => runIn(...browser)));
rmSync(folder, { recursive: true });
for (const { reason } of results) if (reason) throw reason;
console.log(`${outcomes.passed} passed, ${outcomes.failed} failed`);
process.exitCode = outcomes.failed || !outcomes.passed ? 1 : 0;
