// A table that sorts by any column, filters, and makes only the rows that are asked for.
import { button, fill, html } from "./dom.js";
import { formatCount } from "./format.js";

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [style] classes of its heading
 * @property {(item: Item) => number | string} [key] sorts numbers falling and text rising at first
 */

const ROWS_ADDED = 200;

/** @template Item */
export class Table {
    /** @type {(item: Item) => boolean} */
    #wanted = () => true;
    onUpdate = () => {};
    #items;
    #columns;
    #render;
    #firstRows;
    #limit;
    #headings;
    #table = html("table");
    #footer = html("div", { class: "more" });

    /**
     * @param {Item[]} items in the order to start with
     * @param {Column<Item>[]} columns
     * @param {(item: Item) => HTMLElement} render makes a tbody
     * @param {number} firstRows
     */
    constructor(items, columns, render, firstRows) {
        this.#items = [...items];
        this.#columns = columns;
        this.#render = render;
        this.#limit = this.#firstRows = firstRows;
        this.#headings = columns.map(({ title, style, key }, index) =>
            html(
                "th",
                { scope: "col", class: style },
                key ? button(title, () => this.#sort(index)) : title,
            ),
        );
        this.#table.append(html("thead", {}, html("tr", {}, ...this.#headings)));
        this.element = html("div", { class: "scroller" }, this.#table, this.#footer);
        this.#update();
    }

    /** @param {(item: Item) => boolean} wanted */
    filter(wanted) {
        this.#wanted = wanted;
        this.#limit = this.#firstRows;
        this.#update();
    }

    /** Makes its row, unless it is filtered out. @param {Item} item */
    include(item) {
        const index = this.#items.filter(this.#wanted).indexOf(item);
        if (index < this.#limit) return;
        this.#limit = index + 1;
        this.#update();
    }

    /** @param {number} index */
    #sort(index) {
        const key = this.#columns[index].key ?? (() => 0);
        const keyed = this.#items.map((item) => ({ item, key: key(item) }));
        const before = this.#headings[index].getAttribute("aria-sort");
        const rising = before ? before === "descending" : typeof keyed[0]?.key === "string";
        const sign = rising ? 1 : -1;
        keyed.sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0));
        this.#items = keyed.map(({ item }) => item);
        for (const heading of this.#headings) heading.removeAttribute("aria-sort");
        this.#headings[index].setAttribute("aria-sort", rising ? "ascending" : "descending");
        this.#update();
    }

    #showMore() {
        const shown = this.#limit;
        this.#limit += ROWS_ADDED;
        this.#update();
        this.#table.tBodies[shown].querySelector("button")?.focus();
    }

    #update() {
        const items = this.#items.filter(this.#wanted);
        for (const body of [...this.#table.tBodies]) body.remove();
        this.#table.append(...items.slice(0, this.#limit).map(this.#render));
        const left = items.length - this.#limit;
        fill(
            this.#footer,
            items.length === 0 && "Nothing to show.",
            left > 0 &&
                button(`Show more (${formatCount(left, "row")} left)`, () => this.#showMore()),
        );
        this.onUpdate();
    }
}

/** @param {string} style @param {import("./dom.js").Child[]} children */
export function cell(style, ...children) {
    return html("td", { class: style }, ...children);
}

/**
 * @param {([title: string, style: string] | false)[]} columns
 * @param {import("./dom.js").Child[][]} rows of cells
 */
export function plainTable(columns, rows) {
    const headings = columns.map(
        (column) => column && html("th", { scope: "col", class: column[1] }, column[0]),
    );
    const body = html("tbody", {}, ...rows.map((cells) => html("tr", {}, ...cells)));
    return html(
        "div",
        { class: "scroller" },
        html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body),
    );
}
