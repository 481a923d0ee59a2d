// Usage: node time_page.mjs PAGE. Prints the milliseconds that loading and each action take, as JSON.
import { launch, openReport } from "../../tests/web/browser.mjs";

const RUNS = 3;

// Runs in the page. An action is over when the frame after it has been drawn.
async function timeActions() {
    const times = { load: performance.now() };
    const named = (text) =>
        [...document.querySelectorAll("button")].find((node) => node.textContent === text);
    const type = (label, text) => {
        const box = document.querySelector(`[aria-label="${label}"]`);
        if (!box) return;
        box.value = text;
        box.dispatchEvent(new Event("input"));
    };
    const press = (key) =>
        document.querySelector(".flame").dispatchEvent(new KeyboardEvent("keydown", { key }));
    const actions = {
        zoom: () => ["ArrowDown", "Enter"].forEach(press),
        search: () => type("Search frames", "1"),
        invert: () => named("Inverted").click(),
        "sort functions": () => named("Function").click(),
        "sort benchmarks": () => named("Benchmark")?.click(),
        filter: () => type("Filter benchmarks", "7"),
        choose: () => document.querySelector(".chooser tbody:last-of-type button")?.click(),
    };
    for (const [name, action] of Object.entries(actions)) {
        const started = performance.now();
        action();
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        times[name] = performance.now() - started;
    }
    return times;
}

const browser = await launch();
const least = {};
for (let run = 0; run < RUNS; run++) {
    const { page, problems } = await openReport(browser, process.argv[2]);
    for (const [name, time] of Object.entries(await page.evaluate(timeActions))) {
        least[name] = Math.min(least[name] ?? Infinity, time);
    }
    if (problems.length) throw new Error(problems.join("\n"));
    await page.close();
}
await browser.close();
console.log(JSON.stringify(least));
