// All that is shown of one profile or a pair.
import { fill, html, switcher } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { functionsPanel } from "./functions.js";
import { listingsPanel } from "./listing.js";

/** @type {FlameGraph | undefined} */
let shownGraph;

/** A canvas does not follow the style sheet by itself. */
export function repaintProfile() {
    shownGraph?.redraw();
}

/**
 * With a switch between them if there are several. `reveal` goes to a function by its name.
 * @param {Profile[]} profiles
 */
export function profilesView(profiles) {
    const view = html("div", { class: "stack" });
    let shown = profiles[0];
    /** @param {number} index */
    const show = (index) => {
        const graph = (shownGraph = new FlameGraph((shown = profiles[index])));
        fill(
            view,
            graph.element,
            listingsPanel(shown),
            functionsPanel(shown, (chosen) => graph.reveal(chosen)),
        );
    };
    show(0);
    const titles = profiles.map(({ title }) => title);
    const choice = profiles.length > 1 && switcher("Profile", titles, show);
    return {
        element: html("div", { class: "stack" }, choice, view),
        reveal: (/** @type {string} */ name) => {
            const index = shown.functions.findIndex(([candidate]) => candidate === name);
            if (index >= 0) shownGraph?.reveal(index);
        },
    };
}
