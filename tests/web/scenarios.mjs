// What a reader does with a report. test_html_report.py makes the page for each.
import assert from "node:assert/strict";
import { settle } from "./browser.mjs";

const ROW_HEIGHT = 22;

const texts = (page, selector) => page.locator(selector).allTextContents();
const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
const functionNames = (page) => texts(page, "[aria-label=Functions] td.name code");
const benchmarkNames = (page) => texts(page, ".chooser th.name");
const readout = async (page) => (await texts(page, ".readout > *")).filter(Boolean).join(" | ");

async function clickFrame(page, fraction, row) {
    const { width } = await page.locator("canvas").boundingBox();
    const position = { x: width * fraction, y: (row + 0.5) * ROW_HEIGHT };
    await page.locator("canvas").click({ position });
}

async function pressKeys(page, selector, ...keys) {
    for (const key of keys) await page.locator(selector).press(key);
}

/** Red less blue, at the top of a frame, where there is no text. */
function warmth(page, fraction, row) {
    const measure = (canvas, [x, y]) => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const [red, , blue] = copy.getImageData(canvas.width * x, y, 1, 1).data;
        return red - blue;
    };
    return page.locator("canvas").evaluate(measure, [fraction, row * ROW_HEIGHT + 1]);
}

export async function zoomsByPointer(page) {
    assert.ok((await warmth(page, 0.2, 2)) > 50, "what grew is orange");
    assert.ok((await warmth(page, 0.95, 2)) < -50, "what is gone is blue");
    await clickFrame(page, 0.2, 2);
    assert.equal(await readout(page), "parse | 500 → 800 samples | +300 (+60.0%)");
    await clickFrame(page, 0.95, 3);
    assert.match(await readout(page), /^alloc \| 100 → 100 /);
    await press(page, "Reset zoom");
    await clickFrame(page, 0.95, 2);
    assert.equal(await readout(page), "legacy | 200 → 0 samples | -200 (gone)");
}

export async function zoomsAndInvertsByKeyboard(page) {
    assert.match(await readout(page), /^lex /, "it opens on the change");
    await pressKeys(page, ".flame", "Escape", "ArrowDown", "ArrowRight", "Enter", "ArrowDown");
    assert.match(await readout(page), /^alloc \| 300 → 300 /);
    await pressKeys(page, ".flame", "Backspace");
    assert.match(await readout(page), /^main /);
    await page.getByRole("button", { name: "Inverted" }).press("Enter");
    await pressKeys(page, ".flame", "ArrowDown", "ArrowRight");
    assert.match(await readout(page), /^alloc \| 400 → 400 /);
    await pressKeys(page, ".flame", "ArrowDown");
    assert.match(await readout(page), /^render \| 300 → 300 /);
    await pressKeys(page, ".flame", "Escape");
    assert.match(await readout(page), /^all \| 1,000 → 1,100 /);
}

export async function searchesAndSorts(page) {
    await page.getByLabel("Search frames").fill("ALLOC");
    assert.deepEqual(await texts(page, ".found"), ["1 function, 36.4% of head, 0"]);
    await press(page, "parse");
    assert.deepEqual(await texts(page, ".found"), ["1 function, 72.7% of head, +300"]);

    assert.deepEqual((await functionNames(page)).slice(0, 2), ["lex", "legacy"]);
    await press(page, "Function");
    const sorted = ["alloc", "legacy", "lex", "main", "parse", "render"];
    assert.deepEqual(await functionNames(page), sorted);
    await press(page, "Function");
    assert.deepEqual(await functionNames(page), sorted.reverse());
    await press(page, "Head total");
    assert.deepEqual((await functionNames(page)).slice(0, 3), ["main", "parse", "lex"]);
    await page.getByLabel("Filter functions").fill("le");
    assert.deepEqual(await functionNames(page), ["lex", "legacy"]);
}

export async function showsDeepRecursion(page) {
    await page.getByLabel("Search frames").fill("again");
    assert.deepEqual(await texts(page, ".found"), ["1 function, 100.0%"]);
    await press(page, "Inverted");
    await page.getByText("The stacks go deeper").waitFor();
}

export async function explainsRegression(page) {
    assert.deepEqual(await texts(page, "h1"), ["1 regressed"]);
    assert.match((await texts(page, ".culprit"))[0], /spin work\.c:9/);
    await page.getByText("Changed lines on the path: work.c:9 in spin").waitFor();
    assert.match((await texts(page, ".listing .heat-worse .source")).join(), /\+ +sink \^= 3;/);
}

export async function switchesToTheCause(page) {
    assert.match(
        (await texts(page, "[aria-label='Where and why'] tbody tr"))[0],
        /filter.*branches/,
    );
    await page.getByRole("button", { name: "mispredicted branches" }).click();
    await page.getByText("Differential flame graph of mispredicted branches").waitFor();
    assert.match((await texts(page, "[aria-label=Functions] td.name"))[0], /^filter/);
    const others = await texts(page, "[aria-label='Metrics that decide nothing'] td.name");
    assert.ok(others.includes("page faults"));
}

export async function choosesAmongBenchmarks(page) {
    assert.equal((await benchmarkNames(page))[0], "case 77");
    assert.equal(await page.locator(".spread .ridge .area").count(), 2);
    assert.equal((await benchmarkNames(page)).length, 50);
    await page.getByRole("button", { name: "Show more" }).click();
    assert.equal((await benchmarkNames(page)).length, 120);
    await page.locator(".chooser").getByRole("button", { name: "Change" }).dblclick();
    assert.equal((await benchmarkNames(page))[0], "case 5");

    await page.getByLabel("Filter benchmarks").fill("119");
    await pressKeys(page, ".chooser th.name button", "Enter");
    await page.reload();
    assert.deepEqual(await texts(page, "h2 > :first-child"), ["case 119"]);
}

export async function followsHistory(page, commit) {
    assert.deepEqual(await texts(page, ".step text"), ["+10.0%"]);
    await pressKeys(page, ".history", "Home", "ArrowRight", "ArrowRight", "ArrowRight");
    assert.match(await readout(page), /1,100 \| step of \+10\.0% \| change 3/);
    assert.deepEqual(await texts(page, ".history .commit"), [commit.slice(0, 7)]);

    await pressKeys(page, ".history", "Enter");
    await page.locator(".history").hover({ position: { x: 5, y: 50 } });
    assert.match(await readout(page), /change 3 .* pinned$/);
    await pressKeys(page, ".history", "Escape", "End");
    assert.match(await readout(page), /failed: exited with status 1 \| broken/);
    assert.equal((await texts(page, ".chooser td"))[1], "failed");
}

const isInView = (locator) =>
    locator.evaluate((node) => {
        const { left, top, height } = node.getBoundingClientRect();
        return node.contains(document.elementFromPoint(left + 4, top + height / 2));
    });

export async function keepsFiltersInTheAddress(page) {
    await press(page, "Hide unchanged");
    assert.deepEqual(await benchmarkNames(page), ["case 77", "case 5"]);
    await page.getByLabel("Verdict").selectOption("improved");
    await page.reload();
    assert.deepEqual(await benchmarkNames(page), ["case 5"]);
    await page.getByLabel("Verdict").selectOption("");
    await press(page, "Hide unchanged");
    await page.getByLabel("Filter benchmarks").fill("c*1?9");
    await page.reload();
    assert.deepEqual(await benchmarkNames(page), ["case 109", "case 119"]);
}

export async function followsLinksOnAPhone(page) {
    await page.setViewportSize({ width: 360, height: 640 });
    const shows = async (name) => {
        await page.locator("h2", { hasText: name }).waitFor();
        await settle(page);
        assert.ok(await isInView(page.locator("[aria-current] button")), "the row is in view");
        assert.ok(await isInView(page.locator("h2 > :first-child")), "the details are in view");
    };
    const start = page.url();
    await page.goto(`${start}#benchmark=case+110`);
    await page.reload();
    await shows("case 110");
    await page.goto(`${start}#benchmark=nothing`);
    await page.getByText("no benchmark named “nothing”").waitFor();
    await page.goBack();
    await shows("case 110");
}

export async function reachesDetailsByKeyboard(page) {
    const focused = () =>
        page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.equal(await focused(), "detail");
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Shift+Tab");
    for (const key of ["End", ...Array(20).fill("ArrowUp")]) await page.keyboard.press(key);
    assert.ok(await isInView(page.locator(":focus")));
    const name = await focused();
    await page.keyboard.press("Enter");
    assert.deepEqual([await focused(), await texts(page, "h2 > :first-child")], ["detail", [name]]);
}

export async function goesToSmallFunctions(page) {
    assert.match(await readout(page), /^Cache<…>::find\(…\) \| 100 → 300 /);
    await page.getByLabel("Search frames").fill("tiny");
    assert.match(await readout(page), /^tiny \| 1 → 1 /);
}

export async function ranksSides(page) {
    assert.deepEqual(await texts(page, "[aria-label^=Ranking] td.name"), [
        "fast",
        "base",
        "slow",
        "fast",
        "base",
        "slow",
    ]);
    assert.match((await texts(page, ".remark")).join(), /Geometric mean of 2 benchmarks/);
    await page.locator(".chooser tbody", { hasText: "fast" }).last().click();
    await page.reload();
    assert.deepEqual((await texts(page, "h2 > *")).slice(1), ["fast", "▼improved"]);
}

export async function fitsPhoneInTheDark(page) {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.emulateMedia({ colorScheme: "dark" });
    await settle(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    const scheme = () => page.evaluate(() => getComputedStyle(document.body).colorScheme);
    assert.equal(await scheme(), "dark");
    await press(page, "Dark");
    assert.equal(await scheme(), "light");
}

export async function keepsTextPlain(page, { shown, selectors }) {
    for (const selector of selectors) {
        assert.ok((await texts(page, selector)).join().includes(shown), selector);
    }
    assert.equal(await page.locator("img, a, script:not([type])").count(), 0);
    await fitsPhoneInTheDark(page);
}
