// Reads lines of [scenario, page, data] as JSON, and answers each with what went wrong, as a list.
import { createInterface } from "node:readline";
import { launch, openReport } from "./browser.mjs";
import * as scenarios from "./scenarios.mjs";

const browser = await launch();
for await (const line of createInterface({ input: process.stdin })) {
    const [name, path, data] = JSON.parse(line);
    const { page, problems } = await openReport(browser, path);
    await scenarios[name](page, data).catch((error) => problems.push(error.stack));
    await page.close();
    console.log(JSON.stringify(problems));
}
await browser.close();
