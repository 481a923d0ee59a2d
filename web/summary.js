// The rows of the table of benchmarks, with each change's interval drawn to one scale.
import { html } from "./dom.js";
import { cell } from "./table.js";

/** @type {Record<Verdict, [tone: string, sign: string]>} */
const VERDICTS = {
    failed: ["worse", "✕"],
    "over its limit": ["worse", "▲"],
    regressed: ["worse", "▲"],
    inconclusive: ["unsure", "?"],
    incomparable: ["unsure", "≠"],
    improved: ["better", "▼"],
    added: ["faint", "+"],
    removed: ["faint", "−"],
    unchanged: ["faint", "="],
};

/** @param {Verdict} verdict */
export function verdictTone(verdict) {
    return VERDICTS[verdict][0];
}

/** @param {Verdict} verdict */
export function verdictBadge(verdict, tolerated = false) {
    const [tone, sign] = VERDICTS[verdict];
    return html(
        "span",
        { class: `badge ${tone}` },
        html("i", { "aria-hidden": true }, sign),
        verdict,
        tolerated && ", allowed",
    );
}

/** @param {Benchmark} benchmark */
function mainMetrics({ metrics }) {
    const deciding = metrics.filter(({ decides, verdict }) => decides || verdict);
    return deciding.length ? deciding : metrics;
}

/** @param {Benchmark} benchmark */
function leadingMetric(benchmark) {
    const metrics = mainMetrics(benchmark);
    return metrics.find(({ verdict }) => verdict === benchmark.verdict) ?? metrics.at(0);
}

/** The logarithm of the ratio at either end of the scale. @param {Benchmark[]} benchmarks */
export function intervalReach(benchmarks) {
    const reach = benchmarks.flatMap(mainMetrics).reduce((most, { judgement }) => {
        if (!judgement?.ratio) return most;
        return Math.max(
            most,
            Math.abs(Math.log(judgement.ratio)) * 1.25 || 0,
            judgement.threshold * 2,
        );
    }, 0.01);
    return Math.min(reach, Math.log(2));
}

/** @param {Judgement} judgement @param {string} tone @param {number} reach */
export function intervalPlot({ ratio, low, high, threshold }, tone, reach) {
    if (ratio === null) return null;
    /** @param {number} value */
    const at = (value) =>
        `${50 + 50 * Math.max(Math.min(Math.log(Math.max(value, 0)) / reach, 1), -1)}%`;
    return html(
        "div",
        { class: `interval ${tone}`, "aria-hidden": true },
        html("i", { class: "band", "--from": at(1 / (1 + threshold)), "--to": at(1 + threshold) }),
        html("i", { class: "whisker", "--from": at(low ?? 0), "--to": at(high ?? Infinity) }),
        html("i", { class: "dot", "--from": at(ratio) }),
    );
}

/** @param {Metric | undefined} metric @param {Verdict | null} overall @param {number} reach */
function changeCells(metric, overall, reach) {
    const judgement = metric?.judgement;
    const verdict = metric?.verdict;
    const dissents = verdict && verdict !== "unchanged" && verdict !== overall;
    const tone = metric?.tone || "faint";
    return [
        cell("metric", metric?.title),
        cell("number wide", metric?.base),
        cell("number wide", metric?.head),
        cell(`number change ${tone}`, metric?.change),
        cell("plot wide", judgement && intervalPlot(judgement, tone, reach)),
        cell("faint widest", metric?.interval, dissents && `: ${verdict}`),
    ];
}

/** @type {import("./table.js").Column<Benchmark>[]} */
export const COMPARISON_COLUMNS = [
    { title: "Metric" },
    { title: "Base", style: "number wide" },
    { title: "Head", style: "number wide" },
    { title: "Change", style: "number", key: (item) => leadingMetric(item)?.judgement?.ratio ?? 1 },
    { title: "Interval and threshold", style: "plot wide" },
    { title: "", style: "widest" },
    {
        title: "Verdict",
        key: ({ verdict }) =>
            Object.keys(VERDICTS)
                .reverse()
                .indexOf(verdict ?? ""),
    },
];

/** @param {Benchmark} benchmark @param {number} reach */
export function comparisonRows(benchmark, reach) {
    const metrics = mainMetrics(benchmark);
    const rows = (metrics.length ? metrics : [undefined]).map((metric) =>
        changeCells(metric, benchmark.verdict, reach),
    );
    const badge = benchmark.verdict && verdictBadge(benchmark.verdict, benchmark.tolerated);
    rows[0].push(html("td", { rowspan: rows.length, class: "verdict" }, badge));
    return rows;
}

/** One column for each metric that decides. @param {Benchmark[]} benchmarks */
export function runLayout(benchmarks) {
    const titles = [...new Set(benchmarks.flatMap(mainMetrics).map(({ title }) => title))];
    /** @param {Benchmark} benchmark @param {string} title */
    const find = ({ metrics }, title) => metrics.find((metric) => metric.title === title);
    /** @type {import("./table.js").Column<Benchmark>[]} */
    const columns = titles.map((title) => ({
        title,
        style: "number",
        key: (item) => find(item, title)?.value ?? 0,
    }));
    /** @param {Benchmark} benchmark */
    const rowsOf = (benchmark) => [
        [
            ...titles.map((title) => cell("number", find(benchmark, title)?.head)),
            cell("verdict", benchmark.verdict && verdictBadge(benchmark.verdict)),
        ],
    ];
    return { columns: [...columns, { title: "" }], rowsOf };
}
