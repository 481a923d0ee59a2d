// The details of one benchmark.
import { button, html, panel } from "./dom.js";
import { formatPath, printable } from "./format.js";
import { profilesView } from "./profile.js";
import { spreadFigure } from "./spread.js";
import { verdictBadge } from "./summary.js";
import { cell, plainTable } from "./table.js";

/** @param {Metric} metric */
function metricCard({ title, base, head, change, interval, verdict, tone, decides, judgement }) {
    const values = [base, head].filter(Boolean).join(" → ");
    if (!judgement)
        return html("div", {}, html("dt", {}, title), html("dd", { class: "figure" }, values));
    return html(
        "div",
        {},
        html("dt", {}, title, !decides && `, ${verdict}`),
        html("dd", { class: `figure ${tone}` }, change ?? verdict ?? "incomparable"),
        html("dd", {}, values),
        html("dd", { class: "faint" }, interval),
    );
}

/** @param {Metric[]} metrics Those that are only for information. */
function otherMetricsPanel(metrics) {
    const isJudged = metrics.some(({ judgement }) => judgement);
    const table = plainTable(
        [
            ["Metric", ""],
            isJudged && ["Base", "number wide"],
            [isJudged ? "Head" : "Value", "number"],
            isJudged && ["Change", "number"],
            isJudged && ["Interval", "wide"],
        ],
        metrics.map(({ title, base, head, change, interval }) => [
            cell("name", title),
            isJudged && cell("number wide", base),
            cell("number", head ?? base),
            isJudged && cell("number", change),
            isJudged && cell("wide faint", interval),
        ]),
    );
    return panel("Metrics that decide nothing", [], table);
}

/** @param {Explanation} explanation @param {(name: string) => void} reveal */
function explanationPanel({ column, rows, sentences }, reveal) {
    const withCalls = rows.some(({ calls }) => calls);
    const withCauses = rows.some(({ cause }) => cause);
    const table = plainTable(
        [
            [column, "number"],
            ["Of its own", "number wide"],
            ["Function", ""],
            withCauses && ["Cause", ""],
            withCalls && ["Calls", "number wide"],
        ],
        rows.map(({ amount, tone, ownChange, name, isPart, place, cause, calls }, index) => [
            cell(`number ${tone}`, amount),
            cell("number wide", ownChange),
            cell(
                `name ${isPart ? "part" : index ? "" : "culprit"}`,
                button(html("code", {}, name), () => reveal(name), { class: "link" }),
                place && " ",
                place && html("span", { class: "faint place", title: place }, formatPath(place)),
            ),
            withCauses && cell("", cause),
            withCalls && cell("number wide faint", calls),
        ]),
    );
    return panel(
        "Where and why",
        [],
        table,
        ...sentences.map((text) => html("p", { class: "reason" }, text)),
    );
}

/** @template {{decides: boolean}} Item @param {Item[]} items */
function decidingFirst(items) {
    return [...items].sort((a, b) => Number(b.decides) - Number(a.decides));
}

/** @param {string} failure */
function failureBlock(failure) {
    const block = html("pre", { tabindex: 0 });
    block.textContent = failure
        .split("\n")
        .map((line) => printable(line.replaceAll("\t", " ")))
        .join("\n");
    return block;
}

/** @param {Benchmark} benchmark @param {Detail} detail */
export function benchmarkView({ name, side, verdict, tolerated, metrics }, detail) {
    const { headline, failure, explanation, findings, notes, spreads, profiles } = detail;
    const shown = profiles.length > 0 ? profilesView(profiles) : null;
    const chief = metrics.filter(({ decides, verdict: own }) => decides || own);
    const others = metrics.filter((metric) => !chief.includes(metric));
    return html(
        "article",
        { class: "stack" },
        html(
            "header",
            {},
            html(
                "h2",
                {},
                html("span", {}, name),
                side && html("span", { class: "faint" }, side),
                verdict && verdictBadge(verdict, tolerated),
            ),
            headline && html("p", {}, html("b", {}, headline)),
            ...findings.map((text) => html("p", {}, text)),
        ),
        failure && failureBlock(failure),
        chief.length > 0 && html("dl", { class: "cards" }, ...decidingFirst(chief).map(metricCard)),
        explanation && explanationPanel(explanation, (chosen) => shown?.reveal(chosen)),
        shown?.element,
        others.length > 0 && otherMetricsPanel(others),
        spreads.length > 0 &&
            panel(
                "Distributions",
                [],
                html("div", { class: "figures" }, ...decidingFirst(spreads).map(spreadFigure)),
            ),
        profiles.length === 0 &&
            !failure &&
            html(
                "p",
                { class: "faint" },
                "No profile was recorded, so there is no flame graph. ",
                !verdict && "`tare run --profile FILE` records one.",
            ),
        notes.length > 0 &&
            html("ul", { class: "faint" }, ...notes.map((text) => html("li", {}, text))),
    );
}
