// The source lines and machine code that changed in cost or, in one profile, that cost most.
import { fill, html, panel, switcher } from "./dom.js";
import { formatDelta, formatQuantity, toneOf } from "./format.js";
import { cell } from "./table.js";

/**
 * A line of source or an instruction.
 * @typedef {object} CodeRow
 * @property {number | null} base null on the side that lacks it
 * @property {number | null} head
 * @property {number} inCalls how much more its calls cost in the head
 * @property {string[]} labels
 * @property {string | null} text
 * @property {boolean} [followsGap]
 */

/** @param {CodeRow} row @param {boolean} paired @param {string} unit @param {boolean} withCalls */
function codeCells({ base, head, inCalls, labels, text }, paired, unit, withCalls) {
    const delta = (head ?? 0) - (base ?? 0);
    const edit = !paired ? "" : base === null ? "+" : head === null ? "-" : "";
    const cost = (/** @type {number | null} */ value) => (value ? formatQuantity(value, unit) : "");
    const change = (/** @type {number} */ value) =>
        cell(`number ${toneOf(value)}`, value ? formatDelta(value, unit) : "");
    return [
        paired && cell("number wide faint", cost(base)),
        cell(paired ? "number wide" : "number", cost(head)),
        paired && change(delta),
        withCalls && (paired ? change(inCalls) : cell("number", cost(inCalls))),
        ...labels.map((label) => cell("number faint", label)),
        cell("source", html("span", { class: "edit" }, edit), text?.replaceAll("\t", "    ")),
    ];
}

/** @param {CodeRow[]} rows @param {boolean} paired @param {string} unit @param {string[]} titles */
function codeTable(rows, paired, unit, [own, ...titles]) {
    const changeOf = (/** @type {CodeRow} */ row) =>
        (row.head ?? 0) - (row.base ?? 0) + row.inCalls;
    const largest = Math.max(...rows.map((row) => Math.abs(changeOf(row))));
    const withCalls = rows.some(({ inCalls }) => inCalls);
    const groups = [html("tbody")];
    for (const row of rows) {
        if (row.followsGap) groups.push(html("tbody"));
        const change = changeOf(row);
        const heat = change ? `heat-${paired ? toneOf(change) : "hot"}` : undefined;
        groups[groups.length - 1].append(
            html(
                "tr",
                { class: heat, "--heat": Math.abs(change) / largest },
                ...codeCells(row, paired, unit, withCalls),
            ),
        );
    }
    const heading = (/** @type {string} */ title, style = "number") =>
        html("th", { class: style }, title);
    const headings = [
        ...(paired
            ? [heading("Base", "number wide"), heading("Head", "number wide"), heading("Change")]
            : [heading(own)]),
        withCalls && heading("In calls"),
        ...titles.map((title, index) =>
            heading(title, index < titles.length - 1 ? "number" : "source"),
        ),
    ];
    return html(
        "div",
        { class: "scroller", tabindex: 0 },
        html("table", {}, html("thead", {}, html("tr", {}, ...headings)), ...groups),
    );
}

/** @param {Listing["files"][number]} file @param {Profile} profile */
function sourceTable({ file, guessed, lines }, { paired, unit }) {
    let last = 0;
    const rows = lines.map((line) => {
        const followsGap = last > 0 && (line.head_line ?? 0) > last + 1;
        last = line.head_line ?? last;
        return {
            base: line.base_line && line.base,
            head: line.head_line && line.head,
            inCalls: line.head_total - line.head - (line.base_total - line.base),
            labels: [String(line.head_line ?? line.base_line)],
            text: line.text,
            followsGap,
        };
    });
    return [
        codeTable(rows, paired, unit, ["Self", "Line", file]),
        guessed &&
            html(
                "p",
                { class: "legend" },
                "The edit is not known, so lines are paired by their costs.",
            ),
    ];
}

/** @param {NonNullable<Listing["instructions"]>} instructions @param {boolean} paired */
function assemblyTable(instructions, paired) {
    const places = instructions.map(({ file, line }) =>
        line ? `${file?.split("/").pop() ?? ""}:${line}` : "",
    );
    const rows = instructions.map(({ base, head, address, text }, index) => ({
        base: paired ? base : null,
        head: paired ? head : (head ?? base),
        inCalls: 0,
        labels: [places[index] === places[index - 1] ? "" : places[index], address],
        text,
    }));
    return codeTable(rows, paired, "count", ["Runs", "Line", "Address", "Instruction"]);
}

/** @param {Listing} listing @param {Profile} profile */
function listingFigure({ function: index, name, files, instructions, not_kept: notKept }, profile) {
    const body = html("div");
    /** @param {boolean} asAssembly */
    const show = (asAssembly) =>
        asAssembly && instructions
            ? fill(
                  body,
                  assemblyTable(instructions, profile.paired && !notKept),
                  notKept &&
                      html(
                          "p",
                          { class: "legend" },
                          `The ${notKept}'s instructions were too small a part of its cost to be kept.`,
                      ),
              )
            : fill(body, ...files.flatMap((file) => sourceTable(file, profile)));
    show(files.length === 0);
    return html(
        "figure",
        { class: "listing" },
        html(
            "figcaption",
            {},
            html("code", { title: name }, profile.functions[index][0]),
            instructions &&
                files.length > 0 &&
                switcher("Listing", ["Source", "Assembly"], (chosen) => show(chosen === 1)),
        ),
        body,
    );
}

/** @param {Profile} profile */
export function listingsPanel(profile) {
    return (
        profile.listings.length > 0 &&
        panel(
            profile.paired ? "Lines that changed in cost" : "Costliest lines",
            [],
            ...profile.listings.map((listing) => listingFigure(listing, profile)),
        )
    );
}
