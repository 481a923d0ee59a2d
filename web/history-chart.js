// One series along its commits.
import { fill, html, onWidth, svg } from "./dom.js";
import { axisTicks, formatChange, formatDate, formatQuantity, toneOf } from "./format.js";

const CHART = { height: 224, top: 36, bottom: 24, right: 28 };

/** @param {Series} series @param {number} ratio */
export function seriesTone(series, ratio) {
    return toneOf(series.higher_is_better ? 1 - ratio : ratio - 1);
}

/** @param {HistoryPoint} point */
function pointName({ commit, run }) {
    return commit?.slice(0, 7) ?? `run ${run}`;
}

/** At least 2% of the values high, or noise would look like a change. @param {Series} series */
function historyRange(series) {
    const points = series.points.filter(({ error }) => error === undefined);
    const low = points.reduce((least, { value }) => Math.min(least, value), Infinity);
    const high = points.reduce((most, { value }) => Math.max(most, value), -Infinity);
    const margin = Math.max((high - low) * 0.1, Math.abs(high) * 0.01) || 1;
    return [low >= 0 ? Math.max(low - margin, 0) : low - margin, high + margin];
}

/**
 * Maps a series into a rectangle.
 * @param {Series} series @param {number[]} across @param {number[]} down
 */
function historyScales(series, [left, right], [top, bottom]) {
    const [low, high] = historyRange(series);
    const last = series.points.length - 1;
    /** @param {number} index */
    const x = (index) => left + (right - left) * (last ? index / last : 0.5);
    /** @param {number} value */
    const y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);
    /** @param {number} at */
    const indexAt = (at) => Math.round(((at - left) / (right - left)) * last);
    const places = series.points.flatMap(({ value, error }, index) =>
        error === undefined ? `${x(index)},${y(value)}` : [],
    );
    const line = `M${places.join("L")}h0`;
    return { x, y, indexAt, places, line };
}

/** @param {Series} series */
export function sparkline(series) {
    const { line } = historyScales(series, [2, 138], [1, 21]);
    return svg(
        "svg",
        { width: 140, height: 22, "aria-hidden": true },
        svg("path", { class: "trend", d: line }),
    );
}

/** @param {Series} series @param {ReturnType<typeof historyScales>} scales */
function stepMarks(series, { x, y }) {
    let labelled = -Infinity;
    return series.points.flatMap((point, index) => {
        const { step, value } = point;
        if (point.error !== undefined) {
            const cross = `M${x(index) - 4},${CHART.top - 4}l8,8m0,-8l-8,8`;
            return svg("path", { class: "failure", d: cross });
        }
        if (!step) return [];
        const hasRoom = x(index) - labelled > 56;
        if (hasRoom) labelled = x(index);
        const mark = svg(
            "g",
            { class: `step ${seriesTone(series, step)}` },
            svg("path", { d: `M${x(index)},${CHART.top - 4}V${CHART.height - CHART.bottom}` }),
            svg("circle", { cx: x(index), cy: y(value), r: 4.5 }),
            hasRoom &&
                svg("text", { x: x(index), y: 12, "text-anchor": "middle" }, formatChange(step)),
        );
        const label = { class: "commit", x: x(index), y: 26, "text-anchor": "middle" };
        return hasRoom ? [mark, svg("text", label, pointName(point))] : mark;
    });
}

/** @param {Series} series @param {number} width */
function drawHistory(series, width) {
    const [low, high] = historyRange(series);
    const ticks = axisTicks(low, high, 4, series.unit);
    const left = 14 + 7 * Math.max(...ticks.map(({ label }) => label.length), 3);
    const right = width - CHART.right;
    const scales = historyScales(series, [left, right], [CHART.top, CHART.height - CHART.bottom]);
    const { x, y, line } = scales;
    const { points } = series;
    const stride = Math.ceil((points.length * 90) / (right - left));
    const chart = svg(
        "svg",
        { width, height: CHART.height, "aria-hidden": true },
        ...ticks.flatMap(({ value, label }) => [
            svg("path", { class: "grid", d: `M${left},${y(value)}H${right}` }),
            svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, label),
        ]),
        ...points.flatMap((point, index) =>
            index % stride
                ? []
                : svg(
                      "text",
                      { x: x(index), y: CHART.height - 4, "text-anchor": "middle" },
                      pointName(point),
                  ),
        ),
        svg("path", { class: "trend", d: line }),
        points.length * 8 < width &&
            svg("path", {
                class: "points",
                d: scales.places.map((place) => `M${place}h0`).join(""),
            }),
        ...stepMarks(series, scales),
    );
    return { chart, scales };
}

/** @param {Series} series @param {HistoryPoint} point */
function describePoint(series, point) {
    return [
        html("code", {}, pointName(point)),
        point.error === undefined
            ? html("b", {}, formatQuantity(point.value, series.unit))
            : html("b", { class: "worse subject" }, `failed: ${point.error.split("\n")[0]}`),
        !!point.step &&
            html(
                "b",
                { class: seriesTone(series, point.step) },
                `step of ${formatChange(point.step)}`,
            ),
        html("span", { class: "subject" }, point.subject),
        html("span", { class: "faint" }, formatDate(point.time)),
    ];
}

/** The chart, and a line about the point under the pointer. @param {Series} series */
export function historyChart(series) {
    const { points } = series;
    const view = html("div", {
        class: "history",
        tabindex: 0,
        role: "application",
        "--height": `${CHART.height}px`,
        "aria-label": `History of ${series.metric}. The left and right arrow keys move along the commits, and Enter pins one.`,
    });
    const readout = html("p", { class: "readout", "aria-live": "polite" });
    const ring = svg("circle", { class: "ring", r: 7 });
    let scales = historyScales(series, [0, 1], [0, 1]);
    let current = points.length - 1;
    let isPinned = false;

    /** @param {number} index */
    function point(index) {
        current = Math.max(Math.min(index, points.length - 1), 0);
        ring.setAttribute("cx", String(scales.x(current)));
        ring.setAttribute("cy", String(scales.y(points[current].value) || CHART.top));
        ring.classList.toggle("pinned", isPinned);
        const pin = isPinned && html("span", { class: "badge" }, "pinned");
        fill(readout, ...describePoint(series, points[current]), pin);
    }

    onWidth(view, (width) => {
        const drawn = drawHistory(series, width);
        scales = drawn.scales;
        drawn.chart.append(ring);
        fill(view, drawn.chart);
        point(current);
    });
    /** @param {number} index @param {boolean} pins */
    function pin(index, pins) {
        isPinned = pins;
        point(index);
    }

    const indexUnder = (/** @type {MouseEvent} */ { clientX }) =>
        scales.indexAt(clientX - view.getBoundingClientRect().left);
    view.addEventListener("pointermove", (event) => isPinned || point(indexUnder(event)));
    view.addEventListener("click", (event) =>
        pin(indexUnder(event), !isPinned || indexUnder(event) !== current),
    );
    view.addEventListener("keydown", (event) => {
        if (event.key === "Enter" || event.key === "Escape")
            pin(current, event.key === "Enter" && !isPinned);
        const index = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity }[
            event.key
        ];
        if (index === undefined || event.altKey) return;
        event.preventDefault();
        point(index);
    });
    return [view, readout];
}
