// A table of benchmarks above the details of the chosen one. The address remembers the choice.
import { button, fill, html, panel, searchBox } from "./dom.js";
import { Table } from "./table.js";

const FIRST_BENCHMARKS = 50;

/**
 * @template {{name: string}} Item
 * @param {Item[]} items
 * @param {import("./table.js").Column<Item>[]} columns those after the name
 * @param {(item: Item) => HTMLElement[][]} rowsOf cells for those columns, in one row or more
 * @param {(item: Item) => HTMLElement} detailOf
 */
export function chooser(items, columns, rowsOf, detailOf) {
    const detail = html("div", { id: "detail" });
    /** @type {Item | undefined} */
    let chosen;
    /** @type {Map<Item, HTMLElement>} */
    const bodies = new Map();

    /** @param {Item} item */
    function choose(item) {
        if (chosen) bodies.get(chosen)?.removeAttribute("aria-current");
        bodies.get((chosen = item))?.setAttribute("aria-current", "true");
        fill(detail, detailOf(item));
    }

    function follow() {
        const name = new URLSearchParams(location.hash.slice(1)).get("benchmark");
        const item = items.find((candidate) => candidate.name === name) ?? items[0];
        if (item && item !== chosen) choose(item);
    }

    /** @param {Item} item */
    function render(item) {
        const rows = rowsOf(item).map((cells) => html("tr", {}, ...cells));
        const open = () => {
            location.hash = new URLSearchParams({ benchmark: item.name }).toString();
            follow();
        };
        const link = button(item.name, open, { class: "link", "aria-controls": "detail" });
        rows[0].prepend(
            html("th", { scope: "rowgroup", rowspan: rows.length, class: "name" }, link),
        );
        const body = html("tbody", { "aria-current": item === chosen || undefined }, ...rows);
        body.addEventListener("click", open);
        bodies.set(item, body);
        return body;
    }

    const table = new Table(
        items,
        [{ title: "Benchmark", key: ({ name }) => name }, ...columns],
        render,
        FIRST_BENCHMARKS,
    );
    table.element.classList.add("chooser");
    const filter = searchBox("Filter benchmarks", (text) => {
        table.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
    });
    addEventListener("hashchange", follow);
    follow();
    return [panel("Benchmarks", items.length > 1 ? [filter] : [], table.element), detail];
}
