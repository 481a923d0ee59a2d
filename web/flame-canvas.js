// Placing the frames of a flame graph and painting them.
import { formatCount, formatGrowth, printable } from "./format.js";

/** @typedef {import("./frames.js").Frame} Frame */
/** @typedef {{frame: Frame, x: number, width: number, row: number, above?: boolean, skipped?: number}} Box */

export const ROW_HEIGHT = 22;
// A canvas cannot be of any height. Zooming in reaches the rest.
const MOST_ROWS = 150;
const MOST_ROWS_ABOVE = 3;
const NARROWEST_BOX = 1;
const NARROWEST_LABEL = 28;

/**
 * The boxes for `zoomed` at full width, with the frames that lead to it and those under it.
 * @param {Frame} zoomed @param {number} width
 */
export function placeBoxes(zoomed, width) {
    const path = [];
    for (let frame = zoomed.parent; frame; frame = frame.parent) path.push(frame);
    const skipped = path.reverse().splice(1, Math.max(path.length - MOST_ROWS_ABOVE, 0)).length;
    /** @type {Box[]} */
    const boxes = path.map((frame, row) => ({ frame, x: 0, width, row, above: true }));
    boxes.push({ frame: zoomed, x: 0, width, row: path.length });
    boxes[0].skipped = skipped;

    let cutShort = false;
    for (let next = path.length; next < boxes.length; next++) {
        const box = boxes[next];
        let x = box.x;
        for (const frame of box.frame.children) {
            // Costs can be negative, and then a child may outweigh its parent.
            const size = Math.min((frame.weight / zoomed.weight) * width, box.x + box.width - x);
            if (!(size >= NARROWEST_BOX)) break;
            if (box.row + 1 === MOST_ROWS) cutShort = true;
            else boxes.push({ frame, x, width: size, row: box.row + 1 });
            x += size;
        }
    }
    return { boxes, cutShort };
}

/** @param {string} text */
function hashFraction(text) {
    let hash = 0;
    for (const character of text) hash = (hash * 31 + character.charCodeAt(0)) % 1009;
    return hash / 1009;
}

/**
 * The custom property that tints a frame, and how strongly. `fullChange` is the strongest.
 * @param {Frame} frame @param {number} fullChange @returns {[string, number]}
 */
function tintOf(frame, fullChange) {
    if (!frame.tree.profile.paired)
        return ["--frame-plain", 0.25 + 0.7 * hashFraction(frame.place || frame.name)];
    const change = relativeChange(frame);
    const strength = change ? 0.1 + 0.9 * Math.min(Math.abs(change) / fullChange, 1) : 0;
    return [change > 0 ? "--frame-worse" : "--frame-better", strength];
}

/** @param {Frame} frame */
function relativeChange({ base, head, withinNoise }) {
    return withinNoise || base === head
        ? 0
        : (head - base) / Math.max(Math.abs(base), Math.abs(head));
}

/**
 * Drops a C++ or Rust name's outer scopes while it has more than that many characters.
 * @param {string} name @param {number} characters
 */
function withoutScopes(name, characters) {
    const scope = /(\w+|\(anonymous namespace\))::/y;
    let start = 0;
    while (name.length - start > characters && scope.test(name)) start = scope.lastIndex;
    return name.slice(start);
}

/** @param {CanvasRenderingContext2D} context @param {Box} box */
function paintLabel(context, { frame, x, width, row, skipped }) {
    const y = (row + 0.5) * ROW_HEIGHT;
    const room = width - 11;
    let name = printable(withoutScopes(frame.name, room / 6.5).slice(0, Math.ceil(width / 4)));
    if (skipped) name += ` … ${formatCount(skipped, "more frame")}`;
    const needed = context.measureText(name).width;
    if (needed > room) name = `${name.slice(0, Math.max((name.length * room) / needed - 2, 1))}…`;
    context.fillText(name, x + 5, y, room);
    if (!frame.tree.profile.paired || !relativeChange(frame)) return;
    const change = formatGrowth(frame.base, frame.head);
    const size = context.measureText(change).width;
    if (needed + size + 10 < room) context.fillText(change, x + 5 + room - size, y);
}

/**
 * With `matches`, by function, all other frames are faded.
 * @param {HTMLCanvasElement} canvas @param {Box[]} boxes @param {boolean[] | null} matches
 */
export function paintBoxes(canvas, boxes, matches) {
    const { width } = boxes[0];
    const height = (boxes[boxes.length - 1].row + 1) * ROW_HEIGHT;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    canvas.style.height = `${height}px`;
    const context = canvas.getContext("2d");
    if (!context) return;
    const style = getComputedStyle(canvas);
    const colours = new Map(
        ["--frame", "--frame-plain", "--frame-worse", "--frame-better", "--match"].map((name) => [
            name,
            style.getPropertyValue(name),
        ]),
    );
    const ink = style.color;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${style.fontFamily}`;
    context.textBaseline = "middle";

    const fullChange = boxes.reduce(
        (most, { frame, width: size }) =>
            size < NARROWEST_LABEL
                ? most
                : Math.max(most, Math.min(Math.abs(relativeChange(frame)), 0.5)),
        0.05,
    );
    for (const box of boxes) {
        const matched = matches?.[box.frame.index];
        const opacity = (matches ? !matched : box.above) ? 0.45 : 1;
        const [tint, strength] = matched ? ["--match", 1] : tintOf(box.frame, fullChange);
        for (const [name, alpha] of /** @type {const} */ ([
            ["--frame", 1],
            [tint, strength],
        ])) {
            context.globalAlpha = opacity * alpha;
            context.fillStyle = colours.get(name) ?? ink;
            context.fillRect(
                box.x,
                box.row * ROW_HEIGHT,
                Math.max(box.width - 1, 0.7),
                ROW_HEIGHT - 1,
            );
        }
        context.globalAlpha = Math.sqrt(opacity);
        context.fillStyle = ink;
        if (box.width >= NARROWEST_LABEL) paintLabel(context, box);
    }
}
