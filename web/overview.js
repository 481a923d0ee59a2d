// What a report says of all its benchmarks together: remarks, and the order of many sides.
import { html, panel } from "./dom.js";
import { intervalPlot } from "./summary.js";
import { cell, plainTable } from "./table.js";

// More rankings than this start folded.
const MOST_OPEN_RANKINGS = 3;

/** @param {Summary[]} summaries */
export function summariesView(summaries) {
    const lines = summaries.flatMap(({ side, tally, remarks }) => [
        ...(summaries.length > 1 ? [html("p", {}, html("b", {}, side), `: ${tally}`)] : []),
        ...remarks.map((text) => html("p", { class: "remark" }, text)),
    ]);
    return lines.length > 0 && html("section", { "aria-label": "Summary" }, ...lines);
}

/** @param {Ranking} ranking */
function rankingTable({ ofSides, placings }) {
    const reach = Math.max(
        ...placings.map(({ judgement }) => Math.abs(Math.log(judgement.ratio || 1)) * 1.25),
        0.01,
    );
    return plainTable(
        [
            ["Rank", "number"],
            [ofSides ? "Side" : "Benchmark", ""],
            ["Value", "number"],
            ["Behind", "number"],
            ["Interval", "plot wide"],
            ["", "widest"],
        ],
        placings.map(({ rank, name, value, behind, interval, judgement }) => [
            cell(
                "number",
                `${placings.filter((other) => other.rank === rank).length > 1 ? "=" : ""}${rank}`,
            ),
            html("td", { class: "name", title: name }, name),
            cell("number", value),
            cell("number change", behind),
            cell("plot wide", behind && intervalPlot(judgement, "", reach)),
            cell("faint widest", interval),
        ]),
    );
}

/** @param {Ranking[]} rankings */
export function rankingsView(rankings) {
    if (rankings.length <= MOST_OPEN_RANKINGS)
        return rankings.map((ranking) => panel(ranking.title, [], rankingTable(ranking)));
    const folded = rankings.map((ranking) => {
        const order = ranking.placings.map(({ name }) => name).join(", ");
        const summary = html(
            "summary",
            {},
            ranking.title,
            html("span", { class: "faint" }, `: ${order}`),
        );
        const details = html("details", {}, summary);
        details.addEventListener("toggle", () => details.append(rankingTable(ranking)), {
            once: true,
        });
        return details;
    });
    return [panel("Rankings", [], html("div", { class: "scroller rankings" }, ...folded))];
}
