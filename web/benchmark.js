// The details of one benchmark.
import { html, panel } from "./dom.js";
import { formatChange, formatPath, formatQuantity, printable } from "./format.js";
import { profilesView } from "./profile.js";
import { spreadFigure } from "./spread.js";
import { verdictBadge, verdictTone } from "./summary.js";

// An interval whose ends are this many times apart says nothing.
const VAGUE_INTERVAL = 100;

/** @param {Metric} metric */
function metricCard({ title, unit, baseUnit, base, head, decides, judgement }) {
    const values = [formatQuantity(base, baseUnit ?? unit), formatQuantity(head, unit)]
        .filter(Boolean)
        .join(" → ");
    if (!judgement)
        return html("div", {}, html("dt", {}, title), html("dd", { class: "figure" }, values));
    const isVague = (judgement.high ?? 0) > VAGUE_INTERVAL * (judgement.low ?? Infinity);
    const tone = decides ? verdictTone(judgement.verdict) : "faint";
    return html(
        "div",
        {},
        html("dt", {}, title, !decides && ", informative"),
        html("dd", { class: `figure ${tone}` }, formatChange(judgement.ratio) || judgement.verdict),
        html("dd", {}, values),
        html("dd", { class: "faint" }, isVague ? "too few rounds to tell" : judgement.interval),
    );
}

/** @param {NonNullable<Detail["culprit"]>} culprit */
function culpritSentence({ name, place, path, delta, column }) {
    return html(
        "p",
        { class: "culprit" },
        "The largest part is in ",
        html("code", {}, name),
        place && ` (${formatPath(place)})`,
        `: ${delta} ${column}.`,
        path && html("span", { class: "faint" }, ` Called from ${path}.`),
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
export function benchmarkView({ name, verdict, tolerated, metrics }, detail) {
    const { failure, culprit, findings, notes, spreads, profiles } = detail;
    return html(
        "article",
        { class: "stack" },
        html(
            "header",
            {},
            html("h2", {}, html("span", {}, name), verdict && verdictBadge(verdict, tolerated)),
            culprit && culpritSentence(culprit),
            ...findings.map((text) => html("p", {}, text)),
        ),
        failure && failureBlock(failure),
        metrics.length > 0 &&
            html("dl", { class: "cards" }, ...decidingFirst(metrics).map(metricCard)),
        profiles.length > 0 && profilesView(profiles),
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
