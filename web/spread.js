// The distributions of a metric's two sides, one above the other on a shared axis.
import { fill, html, onWidth, svg } from "./dom.js";
import { axisTicks, formatQuantity } from "./format.js";

const RIDGE_HEIGHT = 46;
const RIDGE_POINTS = 160;
const AXIS_HEIGHT = 20;
// With fewer, a curve would only be invented.
const FEWEST_FOR_CURVE = 5;

/** @param {number[]} sorted @param {number} fraction */
function quantile(sorted, fraction) {
    return sorted[Math.round((sorted.length - 1) * fraction)];
}

/**
 * The part of the axis to show. Far outliers would squeeze everything else into a spike.
 * @param {Values[]} sides
 */
function spreadRange(sides) {
    const ranges = sides
        .map(({ values }) => {
            const [lower, upper] = [quantile(values, 0.1), quantile(values, 0.9)];
            const reach = upper > lower ? 1.5 * (upper - lower) : Infinity;
            return values.filter((value) => value >= lower - reach && value <= upper + reach);
        })
        .flat();
    const [low, high] = [Math.min(...ranges), Math.max(...ranges)];
    const margin = Math.max((high - low) * 0.3, Math.abs(high) * 1e-9) || 1;
    return [low >= 0 ? Math.max(low - margin, 0) : low - margin, high + margin];
}

/**
 * A Gaussian kernel estimate with Silverman's bandwidth, scaled to a peak of 1.
 * @param {number[]} values @param {number} low @param {number} high
 */
function density(values, low, high) {
    const step = (high - low) / RIDGE_POINTS;
    const deviation = (quantile(values, 0.75) - quantile(values, 0.25)) / 1.34;
    const bandwidth = Math.max(0.9 * deviation * values.length ** -0.2, 1.5 * step);
    const heights = Array.from({ length: RIDGE_POINTS + 1 }, (_, index) =>
        values.reduce(
            (sum, value) => sum + Math.exp(-0.5 * ((low + index * step - value) / bandwidth) ** 2),
            0,
        ),
    );
    const peak = Math.max(...heights) || 1;
    return heights.map((height) => height / peak);
}

/**
 * @param {string} side @param {Values} values @param {number} floor
 * @param {number[]} range @param {number} width
 */
function ridge(side, { values, median }, floor, [low, high], width) {
    const x = (/** @type {number} */ value) => ((value - low) / (high - low)) * width;
    const hasCurve = values.length >= FEWEST_FOR_CURVE;
    const outline = (hasCurve ? density(values, low, high) : [0]).map(
        (height, index) =>
            `${(index / RIDGE_POINTS) * width},${floor - height * (RIDGE_HEIGHT - 10)}`,
    );
    const rug = values
        .filter((value) => value >= low && value <= high)
        .map((value) => `M${x(value)},${floor}v${hasCurve ? 4 : -16}`);
    return svg(
        "g",
        { class: `ridge ${side}` },
        svg("path", { class: "area", d: `M0,${floor}L${outline.join("L")}L${width},${floor}` }),
        svg("path", { class: "rug", d: rug.join("") }),
        svg("path", { class: "median", d: `M${x(median)},${floor}v${8 - RIDGE_HEIGHT}` }),
    );
}

/** @param {Spread} spread @param {[string, Values][]} sides @param {number} width */
function spreadChart(spread, sides, width) {
    const range = spreadRange(sides.map(([, values]) => values));
    const floor = sides.length * RIDGE_HEIGHT;
    const ticks = axisTicks(range[0], range[1], Math.max(width / 110, 2), spread.unit)
        .map(({ value, label }) => ({
            x: ((value - range[0]) / (range[1] - range[0])) * width,
            label,
        }))
        .filter(({ x, label }) => Math.min(x, width - x) > 3.2 * label.length);
    return svg(
        "svg",
        {
            width,
            height: floor + AXIS_HEIGHT,
            role: "img",
            "aria-label": `Spread of ${spread.title}`,
        },
        ...ticks.flatMap(({ x, label }) => [
            svg("path", { class: "grid", d: `M${x},4V${floor}` }),
            svg("text", { x, y: floor + AXIS_HEIGHT - 2, "text-anchor": "middle" }, label),
        ]),
        ...sides.map(([side, values], row) =>
            ridge(side, values, (row + 1) * RIDGE_HEIGHT, range, width),
        ),
    );
}

/** @param {Spread} spread @param {string} side @param {Values} values @param {boolean} named */
function spreadKey({ unit, noun }, side, { values, median, count }, named) {
    const [least, most] = [0, 1].map((end) => formatQuantity(quantile(values, end), unit));
    return html(
        "p",
        { class: `key ${side}` },
        named ? `${side} ` : "",
        html("b", {}, formatQuantity(median, unit)),
        html(
            "span",
            { class: "faint" },
            ` ${least} to ${most}, ${formatQuantity(count, "")} ${noun}`,
        ),
    );
}

/** @param {Spread} spread */
export function spreadFigure(spread) {
    /** @type {[string, Values][]} */
    const sides = [];
    if (spread.base?.values.length) sides.push(["base", spread.base]);
    if (spread.head?.values.length) sides.push(["head", spread.head]);
    const chart = html("div", {
        class: "spread",
        "--height": `${sides.length * RIDGE_HEIGHT + AXIS_HEIGHT}px`,
    });
    if (sides.length) onWidth(chart, (width) => fill(chart, spreadChart(spread, sides, width)));
    return html(
        "figure",
        {},
        html("figcaption", {}, spread.title),
        chart,
        ...sides.map(([side, values]) => spreadKey(spread, side, values, sides.length > 1)),
    );
}
