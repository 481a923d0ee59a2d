// The page of `tare log`: each benchmark's series.
import { chooser } from "./chooser.js";
import { html, panel } from "./dom.js";
import { formatChange, formatCount, formatQuantity } from "./format.js";
import { historyChart, seriesTone, sparkline } from "./history-chart.js";
import { cell } from "./table.js";

/** @typedef {{name: string, series: Series[]}} Histories */

/** What its steps and drift add up to, which leaves noise out. @param {Series} series */
function netRatio({ points, drift }) {
    return points.reduce((ratio, { step }) => ratio * (step ?? 1), drift ?? 1);
}

/** Any change puts it above those with none. @param {Histories} histories */
function interest({ series: all }) {
    const moved = all.filter(
        ({ decides, drift, points }) => decides && (drift || points.some(({ step }) => step)),
    );
    return Math.max(-1, ...moved.map((series) => Math.abs(netRatio(series) - 1)));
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
        const ratio = Number(netRatio(series).toPrecision(6));
        const latest = series.points[series.points.length - 1];
        const failures = series.points.filter(({ error }) => error !== undefined).length;
        return [
            html("td", { title: series.environment }, series.metric),
            latest.error === undefined
                ? cell("number wide", formatQuantity(latest.value, series.unit))
                : cell("number wide worse", "failed"),
            cell(`number change ${seriesTone(series, ratio)}`, formatChange(ratio)),
            cell("wide", sparkline(series)),
            cell(
                "verdict",
                steps > 0 && `${formatCount(steps, "step")} `,
                failures > 0 && html("span", { class: "badge worse" }, `${failures} failed`),
                driftBadge(series),
            ),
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

/** In order of history. @param {Series} series */
function pointsAndFailures({ points, failures = [] }) {
    /** @type {HistoryPoint[]} */
    const all = [];
    for (let index = 0, next = 0; index <= points.length; index++) {
        for (; failures[next]?.before <= index; next++)
            all.push({ ...failures[next], value: NaN, step: null });
        if (Number.isFinite(points[index]?.value)) all.push(points[index]);
    }
    return all;
}

/** @param {Series[]} history */
export function historyView(history) {
    /** @type {Map<string, Histories>} */
    const byName = new Map();
    for (const series of history) {
        const points = pointsAndFailures(series);
        if (points.every(({ error }) => error !== undefined)) continue;
        if (!byName.has(series.name)) byName.set(series.name, { name: series.name, series: [] });
        byName.get(series.name)?.series.push({ ...series, points });
    }
    /** @type {import("./table.js").Column<Histories>[]} */
    const columns = [
        { title: "Metric" },
        { title: "Latest", style: "number wide" },
        {
            title: "Net change",
            style: "number",
            key: ({ series }) => netRatio(series[0]),
        },
        { title: "Trend", style: "wide" },
        { title: "Changes" },
    ];
    const items = [...byName.values()].sort((a, b) => interest(b) - interest(a));
    return chooser(items, columns, historyRows, historyDetail);
}
