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

/** With a switch between them if there are several. @param {Profile[]} profiles */
export function profilesView(profiles) {
    const view = html("div", { class: "stack" });
    /** @param {number} index */
    const show = (index) => {
        const profile = profiles[index];
        const graph = (shownGraph = new FlameGraph(profile));
        fill(
            view,
            graph.element,
            listingsPanel(profile),
            functionsPanel(profile, (chosen) => graph.reveal(chosen)),
        );
    };
    show(0);
    const choice =
        profiles.length > 1 &&
        switcher(
            "Profile",
            profiles.map(({ column }) => column),
            show,
        );
    return html("div", { class: "stack" }, choice, view);
}
