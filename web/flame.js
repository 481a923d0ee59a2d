// A flame graph that zooms, searches and inverts, by pointer or by keyboard.
import { button, fill, html, onWidth, panel, searchBox, switcher } from "./dom.js";
import { paintBoxes, placeBoxes, ROW_HEIGHT } from "./flame-canvas.js";
import {
    formatCount,
    formatDelta,
    formatGrowth,
    formatPath,
    formatQuantity,
    formatShare,
    toneOf,
} from "./format.js";
import { CallTree } from "./frames.js";

// A frame is in sight with this share of the width, and this many rows below the zoomed one.
const SHARE_IN_SIGHT = 0.15;
const ROWS_IN_SIGHT = 8;
const FLAME_KEYS = "Flame graph. Arrow keys move, Enter zooms in, Backspace out, Escape resets.";

/** @param {Profile} profile */
function flameLegend({ paired, estimated, stacks }) {
    return html(
        "p",
        { class: "legend" },
        paired && html("span", { class: "ramp" }, "cheaper", html("i"), "costlier"),
        paired && "Widths are the mean of base and head. ",
        estimated && html("b", {}, "The stacks are an estimate: "),
        estimated && "only calls were recorded, so a function's cost is shared among its callers. ",
        stacks.functions.includes(-1, 1) && "The smallest frames are joined as (small calls).",
    );
}

export class FlameGraph {
    #tree;
    #root;
    #home;
    #zoomed;
    #current;
    /** @type {import("./flame-canvas.js").Box[]} */
    #boxes = [];
    /** @type {boolean[] | null} */
    #matches = null;
    #canvas = html("canvas");
    #cursor = html("div", { class: "cursor" });
    #view = html(
        "div",
        {
            class: "flame",
            tabindex: 0,
            role: "application",
            "aria-label": FLAME_KEYS,
        },
        this.#canvas,
        this.#cursor,
    );

    #readout = html("p", { class: "readout", "aria-live": "polite" });
    #found = html("span", { class: "found", "aria-live": "polite" });
    #deeper = html("p", { class: "legend" }, "The stacks go deeper; zoom in on the last row.");
    #reset = button("Reset zoom", () => this.#zoom(this.#home));
    #search = searchBox("Search frames", () => this.#match());

    /** @param {Profile} profile */
    constructor(profile) {
        this.#tree = new CallTree(profile);
        this.#root = this.#tree.root(false);
        this.#home = this.#zoomed = this.#current = this.#root.trunkEnd;
        if (profile.hasCause) this.#goTo([true]);
        const direction = switcher("Direction", ["Top down", "Inverted"], (index) => {
            this.#root = this.#tree.root(index === 1);
            this.#home = index === 1 ? this.#root : this.#root.trunkEnd;
            this.#zoom(this.#home);
        });
        this.element = panel(
            (profile.paired ? "Differential flame graph" : "Flame graph") +
                (profile.title ? ` of ${profile.title}` : ""),
            [this.#found, this.#search, direction, this.#reset],
            this.#view,
            this.#readout,
            this.#deeper,
            flameLegend(profile),
        );
        this.#view.addEventListener("keydown", (event) => this.#press(event));
        this.#canvas.addEventListener("pointermove", (event) => this.#point(this.#frameAt(event)));
        this.#canvas.addEventListener("click", (event) => this.#zoom(this.#frameAt(event)));
        onWidth(this.#view, () => this.redraw());
    }

    /** Marks the frames of just that function, and goes to one. @param {number} index */
    reveal(index) {
        this.#search.value = this.#tree.profile.functions[index][0];
        this.#mark(this.#tree.profile.functions.map((_, other) => other === index));
        this.element.scrollIntoView({ block: "nearest" });
    }

    redraw() {
        const { boxes, cutShort } = placeBoxes(this.#zoomed, this.#view.clientWidth);
        this.#boxes = boxes;
        this.#deeper.hidden = !cutShort;
        this.#reset.disabled = this.#zoomed === this.#home;
        paintBoxes(this.#canvas, boxes, this.#matches);
        this.#point(
            boxes.some(({ frame }) => frame === this.#current) ? this.#current : this.#zoomed,
        );
    }

    /** Zooms no further than it takes to see the frame. @param {boolean[]} chosen by function */
    #goTo(chosen) {
        const target = this.#root.find(chosen);
        if (!target) return;
        let frame = target;
        for (let rows = 0; rows < ROWS_IN_SIGHT && frame !== this.#home; rows++) {
            if (!frame.parent || target.weight < frame.parent.weight * SHARE_IN_SIGHT) break;
            frame = frame.parent;
        }
        this.#zoomed = frame;
        this.#current = target;
        this.#view.scrollTop = 0;
    }

    #match() {
        const text = this.#search.value.toLowerCase();
        const { functions } = this.#tree.profile;
        this.#mark(
            text
                ? functions.map((row) => `${row[0]} ${row[9] ?? ""}`.toLowerCase().includes(text))
                : null,
        );
    }

    /** @param {boolean[] | null} matches */
    #mark(matches) {
        this.#matches = matches;
        fill(this.#found);
        if (matches) {
            this.#goTo(matches);
            const { base, head } = this.#tree.costUnder(matches);
            const count = formatCount(matches.filter(Boolean).length, "function");
            const { paired, unit } = this.#tree.profile;
            fill(
                this.#found,
                `${count}, ${formatShare(head, this.#root.head)}`,
                paired && ` of head, ${formatDelta(head - base, unit)}`,
            );
        }
        this.redraw();
    }

    /** @param {MouseEvent} event */
    #frameAt({ offsetX, offsetY }) {
        const row = Math.floor(offsetY / ROW_HEIGHT);
        return this.#boxes.find(
            (box) => box.row === row && offsetX >= box.x && offsetX < box.x + box.width,
        )?.frame;
    }

    /** @param {import("./frames.js").Frame | null | undefined} frame */
    #zoom(frame) {
        if (!frame) return;
        this.#zoomed = this.#current = frame;
        this.redraw();
        this.#view.scrollTop = 0;
    }

    /** Outlines a frame and describes it. @param {import("./frames.js").Frame | undefined} frame */
    #point(frame) {
        const box = this.#boxes.find((candidate) => candidate.frame === frame);
        if (!frame || !box) return;
        this.#current = frame;
        Object.assign(this.#cursor.style, {
            left: `${box.x}px`,
            top: `${box.row * ROW_HEIGHT}px`,
            width: `${Math.max(box.width - 1, 1)}px`,
            height: `${ROW_HEIGHT - 1}px`,
        });
        const { paired, unit, column } = this.#tree.profile;
        const { base, head, withinNoise } = frame;
        const change = `${formatDelta(head - base, unit)} (${formatGrowth(base, head)})`;
        fill(
            this.#readout,
            html("code", { title: frame.name }, frame.name),
            html("span", { class: "faint place" }, formatPath(frame.place)),
            html(
                "span",
                {},
                paired && `${formatQuantity(base, unit)} → `,
                `${formatQuantity(head, unit)} ${column}`,
            ),
            paired
                ? html(
                      "b",
                      { class: withinNoise ? "faint" : toneOf(head - base) },
                      change,
                      withinNoise && ", within noise",
                  )
                : html("b", {}, formatShare(head, this.#root.head)),
        );
    }

    /** @param {KeyboardEvent} event */
    #press(event) {
        const at = this.#boxes.findIndex(({ frame }) => frame === this.#current);
        const row = this.#boxes[at]?.row;
        /** @param {(box: import("./flame-canvas.js").Box, index: number) => boolean} wanted */
        const move = (wanted) => {
            this.#point(this.#boxes.find(wanted)?.frame);
            this.#cursor.scrollIntoView({ block: "nearest" });
        };
        const { above } = this.#boxes[at] ?? {};
        /** @type {Record<string, () => void>} */
        const actions = {
            ArrowLeft: () => move((box, index) => index === at - 1 && box.row === row),
            ArrowRight: () => move((box, index) => index === at + 1 && box.row === row),
            ArrowUp: () =>
                move(
                    (box) =>
                        box.row === row - 1 && (box.above || box.frame === this.#current.parent),
                ),
            ArrowDown: () =>
                move((box) => box.row === row + 1 && (above || box.frame.parent === this.#current)),
            Enter: () => this.#zoom(this.#current),
            Backspace: () => this.#zoom(this.#zoomed.parent),
            Escape: () => this.#zoom(this.#home),
        };
        if (!Object.hasOwn(actions, event.key) || event.altKey || event.ctrlKey || event.metaKey)
            return;
        event.preventDefault();
        actions[event.key]();
    }
}
