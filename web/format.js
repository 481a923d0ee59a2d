// Numbers and names as text, in the same forms as on the terminal and whatever the locale.

const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const ESCAPES = new Map([
    ["\n", "\\n"],
    ["\t", "\\t"],
]);

/**
 * Spells out control characters and those that would reorder the text around them.
 * @param {string} text
 */
export function printable(text) {
    return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
        const code = character.charCodeAt(0).toString(16).padStart(2, "0");
        return ESCAPES.get(character) ?? (code.length > 2 ? "\\u" : "\\x") + code;
    });
}

/** @param {number} value @param {string[]} suffixes @param {number} digits */
function formatScaled(value, suffixes, digits) {
    let step = 0;
    for (; Math.abs(value) >= 999.5 && step < suffixes.length - 1; step++) value /= 1000;
    return (
        (Math.abs(value) >= 999.5 || value === 0
            ? WHOLE_NUMBERS.format(value)
            : value.toPrecision(digits)) + suffixes[step]
    );
}

/** @param {number | null} value @param {string} unit */
export function formatQuantity(value, unit, digits = 3) {
    if (value === null) return "";
    if (unit === "ns") return formatScaled(value, [" ns", " µs", " ms", " s"], digits);
    if (unit === "bytes" && Number.isInteger(value) && Math.abs(value) < 1000) return `${value} B`;
    if (unit === "bytes") return formatScaled(value, [" B", " kB", " MB", " GB", " TB"], digits);
    const bare = unit === "" || unit === "count";
    if (bare && (Number.isInteger(value) || Math.abs(value) >= 1000)) {
        return WHOLE_NUMBERS.format(value);
    }
    return formatScaled(value, ["", "k", "M", "G", "T"], digits) + (bare ? "" : ` ${unit}`);
}

/** @param {number} delta @param {string} unit */
export function formatDelta(delta, unit) {
    return (delta > 0 ? "+" : "") + formatQuantity(delta, unit);
}

/** 1.0203 as +2.03%, and 12 as 12×. @param {number | null} ratio */
export function formatChange(ratio) {
    if (ratio === null || !Number.isFinite(ratio)) return "";
    if (ratio >= 11) return `${WHOLE_NUMBERS.format(ratio)}×`;
    const percent = (ratio - 1) * 100;
    const size = Math.abs(percent);
    if (size === 0) return "0%";
    return `${percent > 0 ? "+" : ""}${percent.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)}%`;
}

/** @param {number} base @param {number} head */
export function formatGrowth(base, head) {
    if (base === head) return "0%";
    return base === 0 ? "new" : head === 0 ? "gone" : formatChange(head / base);
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
    return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** @param {number} count @param {string} noun */
export function formatCount(count, noun) {
    return `${WHOLE_NUMBERS.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The end of a long path, which is what tells files apart. @param {string} path */
export function formatPath(path) {
    const parts = path.split("/");
    return path.length > 40 && parts.length > 3 ? `…/${parts.slice(-3).join("/")}` : path;
}

/** @param {number} seconds */
export function formatDate(seconds) {
    const date = new Date(seconds * 1000);
    if (Number.isNaN(date.getTime())) return "";
    return `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/**
 * Round values from `low` to `high`, about `count` of them, with labels that tell them apart.
 * @param {number} low @param {number} high @param {number} count @param {string} unit
 */
export function axisTicks(low, high, count, unit) {
    const rough = (high - low) / count;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough / 1.3) ?? 10);
    const size = Math.max(Math.abs(low), Math.abs(high));
    const needed = Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)) + 1;
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => {
        const value = Number(((first + index) * step).toPrecision(15));
        return { value, label: formatQuantity(value, unit, Math.min(Math.max(needed, 3), 15)) };
    });
}

/** The class that colours a change in cost. @param {number} delta */
export function toneOf(delta) {
    return delta > 0 ? "worse" : delta < 0 ? "better" : "faint";
}
