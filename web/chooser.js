// A table of benchmarks above the details of the chosen one. The address holds the choice and the
// filters, so that a link, a reload and Back all show the same.
import { button, fill, html, panel, searchBox } from "./dom.js";
import { Table } from "./table.js";

const FIRST_BENCHMARKS = 50;
// The details are out of sight if they start further down the window than this.
const LOWEST_DETAILS = 0.7;

/** @typedef {{name: string, side?: string, verdict?: string | null}} Choice */

function readAddress() {
    return new URLSearchParams(location.hash.slice(1));
}

/** An empty value takes the key out. @param {Record<string, string | undefined>} changes */
function addressWith(changes) {
    const address = readAddress();
    for (const [key, value] of Object.entries(changes)) {
        if (value) address.set(key, value);
        else address.delete(key);
    }
    return `#${address.toString()}`;
}

/** With * or ? it matches whole names as --filter does, and otherwise any part. @param {string} text */
function nameTest(text) {
    const wanted = text.toLowerCase();
    if (!/[*?]/.test(wanted))
        return (/** @type {string} */ name) => name.toLowerCase().includes(wanted);
    // Each piece between stars is taken at its first place, so that no glob is slow.
    const pieces = wanted
        .split("*")
        .map((piece) => piece.replace(/[$()+.[\\\]^{|}]/g, "\\$&").replaceAll("?", "."));
    const last = pieces.length - 1;
    const patterns = pieces.map(
        (piece, index) =>
            new RegExp(`${index ? "" : "^"}${piece}${index < last ? "" : "$"}`, "gsu"),
    );
    return (/** @type {string} */ name) => {
        let from = 0;
        return patterns.every((pattern) => {
            pattern.lastIndex = from;
            const found = pattern.test(name.toLowerCase());
            from = pattern.lastIndex;
            return found;
        });
    };
}

/** @param {Choice[]} items @param {() => void} changed */
function filterControls(items, changed) {
    /** @param {string} key @param {string} value */
    const set = (key, value) => {
        history.replaceState(null, "", addressWith({ [key]: value }));
        changed();
    };
    const verdicts = [...new Set(items.map(({ verdict }) => verdict ?? ""))].filter(Boolean);
    const search = searchBox("Filter benchmarks", (text) => set("filter", text));
    const select = html(
        "select",
        { "aria-label": "Verdict" },
        html("option", { value: "" }, "All verdicts"),
        ...verdicts.map((verdict) => html("option", { value: verdict }, verdict)),
    );
    select.addEventListener("change", () => set("verdict", select.value));
    const hide = button("Hide unchanged", () =>
        set("unchanged", readAddress().has("unchanged") ? "" : "hidden"),
    );
    /** Shows the address in the controls, and gives the test that it stands for. */
    const read = () => {
        const address = readAddress();
        const hasName = nameTest((search.value = address.get("filter") ?? ""));
        const wanted = (select.value = address.get("verdict") ?? "");
        const hides = address.has("unchanged");
        hide.setAttribute("aria-pressed", String(hides));
        return (/** @type {Choice} */ { name, verdict }) =>
            hasName(name) && (!wanted || verdict === wanted) && !(hides && verdict === "unchanged");
    };
    const controls = [
        verdicts.length > 0 && select,
        verdicts.includes("unchanged") && hide,
        search,
    ];
    return { controls: items.length > 1 ? controls : [], read };
}

/** The list is one stop for Tab, and the arrows move within it. @param {HTMLElement} list */
function moveByArrows(list) {
    list.addEventListener("keydown", (event) => {
        const links = [...list.querySelectorAll("th.name button")];
        const at = links.findIndex((link) => link === event.target);
        const index = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[
            event.key
        ];
        const next = at < 0 || index === undefined || event.altKey ? null : links[index];
        if (!(next instanceof HTMLElement)) return;
        event.preventDefault();
        next.focus();
    });
}

/**
 * @template {Choice} Item
 * @param {Item[]} items
 * @param {import("./table.js").Column<Item>[]} columns those after the name
 * @param {(item: Item) => HTMLElement[][]} rowsOf cells for those columns, in one row or more
 * @param {(item: Item) => HTMLElement} detailOf
 */
export function chooser(items, columns, rowsOf, detailOf) {
    const detail = html("div", { id: "detail", tabindex: -1 });
    /** @type {Item | undefined} */
    let chosen;
    /** @type {Map<Item, HTMLElement>} */
    const bodies = new Map();
    let filters = "";

    function markChosen() {
        const shown = [...bodies.values()].filter((body) => body.parentNode);
        const current = chosen && bodies.get(chosen);
        const stop = current?.parentNode ? current : shown[0]?.parentNode?.querySelector("tbody");
        for (const body of shown) {
            if (body === current) body.setAttribute("aria-current", "true");
            else body.removeAttribute("aria-current");
            body.querySelector("button")?.setAttribute("tabindex", body === stop ? "0" : "-1");
        }
    }

    function applyFilters() {
        const wanted = addressWith({ benchmark: "", side: "" });
        if (wanted !== filters) table.filter(read());
        filters = wanted;
    }

    function bringIntoView() {
        if (chosen) table.include(chosen);
        (chosen && bodies.get(chosen))?.scrollIntoView({ block: "nearest" });
        if (detail.getBoundingClientRect().top > innerHeight * LOWEST_DETAILS)
            table.element.scrollIntoView({ block: "start" });
    }

    function follow() {
        applyFilters();
        const address = readAddress();
        const name = address.get("benchmark");
        const named = items.filter((item) => item.name === name);
        const item =
            name === null
                ? (items.find(read()) ?? items.at(0))
                : (named.find(({ side }) => side === address.get("side")) ?? named.at(0));
        if (!item && name !== null) {
            const message = `This report has no benchmark named “${name}”. Choose one above.`;
            fill(detail, html("p", { class: "warnings", role: "alert" }, message));
        } else if (item && item !== chosen) {
            fill(detail, detailOf(item));
        }
        chosen = item;
        markChosen();
        // At first, the page is not put together yet.
        if (name !== null) queueMicrotask(bringIntoView);
    }

    /** @param {Item} item */
    function render(item) {
        const rows = rowsOf(item).map((cells) => html("tr", {}, ...cells));
        const link = html(
            "button",
            { type: "button", class: "link", "aria-controls": "detail" },
            item.name,
        );
        const side = item.side && html("span", { class: "faint side" }, item.side);
        rows[0].prepend(
            html("th", { scope: "rowgroup", rowspan: rows.length, class: "name" }, link, side),
        );
        const body = html("tbody", {}, ...rows);
        body.addEventListener("click", ({ detail: clicks }) => {
            location.hash = addressWith({ benchmark: item.name, side: item.side });
            follow();
            if (!clicks) detail.focus({ preventScroll: true });
        });
        bodies.set(item, body);
        return body;
    }

    const table = new Table(
        items,
        [{ title: "Benchmark", key: ({ name }) => name }, ...columns],
        render,
        FIRST_BENCHMARKS,
    );
    const { controls, read } = filterControls(items, applyFilters);
    table.element.classList.add("chooser");
    table.onUpdate = markChosen;
    moveByArrows(table.element);
    history.scrollRestoration = "manual";
    addEventListener("hashchange", follow);
    follow();
    const skip = button("Skip to the details", () => detail.focus(), { class: "skip" });
    return [panel("Benchmarks", [skip, ...controls], table.element), detail];
}
