// The source lines that changed in cost or, in one profile, that cost most.
import { html, panel } from "./dom.js";
import { formatDelta, formatQuantity, toneOf } from "./format.js";
import { cell } from "./table.js";

/** @param {Listing["rows"][number]} row @param {Profile} profile @param {number} largest */
function listingRow({ baseLine, headLine, base, head, text }, { paired, unit }, largest) {
    const delta = head - base;
    const tone = paired ? toneOf(delta) : "hot";
    const edit = !paired ? "" : !baseLine ? "+" : !headLine ? "-" : "";
    const number = (/** @type {number} */ line) => cell("number faint", line ? String(line) : "");
    const cost = (/** @type {number} */ value) => (value ? formatQuantity(value, unit) : "");
    return html(
        "tr",
        { class: delta ? `heat-${tone}` : undefined, "--heat": Math.abs(delta) / largest },
        paired && cell("number wide faint", cost(base)),
        cell(paired ? "number wide" : "number", cost(head)),
        paired && cell(`number ${tone}`, delta ? formatDelta(delta, unit) : ""),
        number(headLine || baseLine),
        cell("source", html("span", { class: "edit" }, edit), text?.replaceAll("\t", "    ")),
    );
}

/** @param {Listing} listing @param {Profile} profile */
function listingFigure({ function: index, file, guessed, rows }, profile) {
    const largest = Math.max(...rows.map(({ base, head }) => Math.abs(head - base)));
    const groups = [html("tbody")];
    let last = 0;
    for (const row of rows) {
        if (last && row.headLine > last + 1) groups.push(html("tbody"));
        last = row.headLine || last;
        groups[groups.length - 1].append(listingRow(row, profile, largest));
    }
    const heading = (/** @type {string} */ title, style = "number") =>
        html("th", { class: style }, title);
    const headings = profile.paired
        ? [heading("Base", "number wide"), heading("Head", "number wide"), heading("Change")]
        : [heading("Self")];
    const lacksText = rows.every(({ text }) => text === null);
    return html(
        "figure",
        { class: "listing" },
        html(
            "figcaption",
            {},
            html("code", {}, profile.functions[index][0]),
            html("span", { class: "faint place" }, file),
        ),
        html(
            "div",
            { class: "scroller", tabindex: 0 },
            html(
                "table",
                {},
                html(
                    "thead",
                    {},
                    html(
                        "tr",
                        {},
                        ...headings,
                        heading("Line"),
                        heading(lacksText ? "" : "Source", "source"),
                    ),
                ),
                ...groups,
            ),
        ),
        guessed &&
            html(
                "p",
                { class: "legend" },
                "The edit is not known, so lines are paired by their distance from the function's start.",
            ),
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
