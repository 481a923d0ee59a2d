// Opens reports in the system's Chromium. $CHROMIUM names another.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
    const found = () => execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
    return chromium.launch({
        executablePath: process.env.CHROMIUM || found(),
        args: ["--disable-gpu", "--disable-quic"],
    });
}

/** Gives the page, and a list that collects its errors, dialogs and requests. */
export async function openReport(browser, path, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const address = pathToFileURL(path).href;
    const problems = [];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => problems.push(`exception: ${error.stack}`));
    page.on("console", (message) => problems.push(`console: ${message.text()}`));
    page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`));
    page.on("request", (request) => {
        if (request.url().split("#")[0] !== address) problems.push(`request: ${request.url()}`);
    });
    await page.goto(address);
    await settle(page);
    return { page, problems };
}

/** Waits until charts, which are drawn once they know their width, are on the screen. */
export function settle(page) {
    return page.evaluate(async () => {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    });
}
