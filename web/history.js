// The page of `tare log`: each benchmark's series.
import { chooser } from "./chooser.js";
import { html, panel } from "./dom.js";
import { formatChange, formatCount, formatQuantity } from "./format.js";
import { historyChart, seriesTone, sparkline } from "./history-chart.js";
import { cell } from "./table.js";

/** @typedef {{name: string, series: Series[]}} Histories */

/** @param {Series} series */
function overallRatio({ points }) {
    return points[points.length - 1].value / points[0].value;
}

/** @param {Series} series */
function driftBadge(series) {
    return (
        !!series.drift &&
        html(
            "span",
            { class: `badge ${seriesTone(series, series.drift)}` },
            `slow drift ${formatChange(series.drift)}`,
        )
    );
}

/** @param {Histories} histories */
function historyRows({ series: all }) {
    const deciding = all.filter(({ decides }) => decides);
    return (deciding.length ? deciding : all).map((series) => {
        const steps = series.points.filter(({ step }) => step).length;
        const moved = steps > 0 || series.drift;
        const ratio = overallRatio(series);
        return [
            html("td", { title: series.environment }, series.metric),
            cell(
                "number wide",
                formatQuantity(series.points[series.points.length - 1].value, series.unit),
            ),
            cell(
                `number change ${moved ? seriesTone(series, ratio) : "faint"}`,
                formatChange(ratio),
            ),
            cell("wide", sparkline(series)),
            cell("verdict", steps > 0 && `${formatCount(steps, "step")} `, driftBadge(series)),
        ];
    });
}

/** @param {Histories} histories */
function historyDetail({ name, series: all }) {
    return html(
        "article",
        { class: "stack" },
        html("h2", {}, name),
        ...all.map((series) =>
            panel(
                series.metric,
                [driftBadge(series), html("span", { class: "faint" }, series.environment)],
                ...historyChart(series),
            ),
        ),
    );
}

/** @param {Series[]} history */
export function historyView(history) {
    /** @type {Map<string, Histories>} */
    const byName = new Map();
    for (const series of history) {
        const points = series.points.filter(({ value }) => Number.isFinite(value));
        if (points.length === 0) continue;
        if (!byName.has(series.name)) byName.set(series.name, { name: series.name, series: [] });
        byName.get(series.name)?.series.push({ ...series, points });
    }
    /** @type {import("./table.js").Column<Histories>[]} */
    const columns = [
        { title: "Metric" },
        { title: "Latest", style: "number wide" },
        {
            title: "Since first",
            style: "number",
            key: ({ series }) => overallRatio(series[0]) || 1,
        },
        { title: "Trend", style: "wide" },
        { title: "Changes" },
    ];
    return chooser([...byName.values()], columns, historyRows, historyDetail);
}
