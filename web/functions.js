// The table of a profile's functions.
import { button, html, panel, searchBox } from "./dom.js";
import {
    formatCount,
    formatDelta,
    formatGrowth,
    formatPath,
    formatQuantity,
    formatShare,
    toneOf,
} from "./format.js";
import { cell, Table } from "./table.js";

const FIRST_FUNCTIONS = 10;

/** @param {FunctionRow} row @param {number} index */
function unpackFunction(row, index) {
    const [name, place, base, head, baseTotal, total, baseCalls, calls, noise, whole = name] = row;
    const withinNoise = noise === 1;
    return {
        index,
        name,
        whole,
        place,
        base,
        head,
        baseTotal,
        total,
        baseCalls,
        calls,
        withinNoise,
    };
}

/** @typedef {ReturnType<typeof unpackFunction>} FunctionItem */
/**
 * @typedef {import("./table.js").Column<FunctionItem> &
 *     {text: (item: FunctionItem) => string, tone?: (item: FunctionItem) => string}} CostColumn
 */

/**
 * @param {string} title @param {string} style @param {string} unit
 * @param {(item: FunctionItem) => number} key @returns {CostColumn}
 */
function costColumn(title, style, unit, key) {
    return {
        title,
        style: `number ${style}`,
        key,
        text: (item) => formatQuantity(key(item), unit),
    };
}

/** @type {CostColumn} */
const CALLS_CHANGE = {
    title: "Calls",
    style: "number wide",
    key: ({ baseCalls, calls }) => calls - baseCalls,
    text: ({ baseCalls, calls }) =>
        [...new Set([baseCalls, calls])]
            .map((count) => (baseCalls || calls ? formatQuantity(count, "count") : ""))
            .join(" → "),
};

/** @param {Profile["functions"]} functions */
function hasCalls(functions) {
    return functions.some((row) => unpackFunction(row, 0).calls);
}

/** @param {Profile} profile @returns {CostColumn[]} */
function changeColumns({ unit, functions }) {
    /** @param {FunctionItem} item */
    const tone = ({ base, head, withinNoise }) => (withinNoise ? "faint" : toneOf(head - base));
    return [
        costColumn("Base self", "wide", unit, ({ base }) => base),
        costColumn("Head self", "wide", unit, ({ head }) => head),
        {
            title: "Change",
            style: "number",
            tone,
            key: ({ base, head }) => head - base,
            text: ({ base, head }) => formatDelta(head - base, unit),
        },
        {
            title: "Of its own",
            style: "number",
            tone,
            key: ({ base, head }) => (base === head ? 1 : head / base),
            text: ({ base, head }) => formatGrowth(base, head),
        },
        costColumn("Head total", "wide", unit, ({ total }) => total),
        {
            title: "Total change",
            style: "number wide",
            key: ({ baseTotal, total }) => total - baseTotal,
            text: ({ baseTotal, total }) => formatDelta(total - baseTotal, unit),
        },
        ...(hasCalls(functions) ? [CALLS_CHANGE] : []),
    ];
}

/** @param {Profile} profile @returns {CostColumn[]} */
function shareColumns({ unit, stacks, functions }) {
    const whole = stacks.head.reduce((sum, cost) => sum + cost, 0);
    /** @param {CostColumn} column @returns {CostColumn[]} */
    const withShare = (column) => [
        column,
        {
            title: `${column.title} %`,
            style: "number wide",
            key: column.key,
            text: (item) => formatShare(Number(column.key?.(item)), whole),
        },
    ];
    return [
        ...withShare(costColumn("Self", "", unit, ({ head }) => head)),
        ...withShare(costColumn("Total", "", unit, ({ total }) => total)),
        ...(hasCalls(functions)
            ? [costColumn("Calls", "wide", "count", ({ calls }) => calls)]
            : []),
    ];
}

/** @param {Profile} profile @param {(index: number) => void} reveal */
export function functionsPanel(profile, reveal) {
    const columns = profile.paired ? changeColumns(profile) : shareColumns(profile);
    /** @param {FunctionItem} item */
    const render = (item) =>
        html(
            "tbody",
            {},
            html(
                "tr",
                {},
                cell(
                    "name",
                    button(html("code", {}, item.name), () => reveal(item.index), {
                        class: "link",
                        title: item.whole,
                    }),
                    html(
                        "span",
                        { class: "faint place", title: item.place },
                        formatPath(item.place),
                    ),
                ),
                ...columns.map(({ style, text, tone }) =>
                    cell(`${style} ${tone?.(item) ?? ""}`, text(item)),
                ),
            ),
        );
    const items = profile.functions.map(unpackFunction);
    const table = new Table(
        items,
        [{ title: "Function", key: ({ name }) => name }, ...columns],
        render,
        FIRST_FUNCTIONS,
    );
    const filter = searchBox("Filter functions", (text) => {
        const wanted = text.toLowerCase();
        table.filter(({ whole, place }) => `${whole} ${place}`.toLowerCase().includes(wanted));
    });
    const omitted = profile.functionCount - items.length;
    return panel(
        "Functions",
        [filter],
        table.element,
        items.some(({ withinNoise }) => withinNoise) &&
            html("p", { class: "legend" }, "Changes in grey are within sampling noise."),
        omitted > 0 &&
            html(
                "p",
                { class: "legend" },
                `Left out to keep the page small: ${formatCount(omitted, "function")}.`,
            ),
    );
}
