// Building elements. Text always becomes a text node, so no name is ever read as markup.
import { printable } from "./format.js";

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} node @param {Attributes} attributes @param {Child[]} children
 */
function furnish(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        // The page's security policy allows styles through properties only.
        if (name.startsWith("--")) node.style.setProperty(name, String(value));
        else if (value !== undefined) node.setAttribute(name, printable(String(value)));
    }
    fill(node, ...children);
    return node;
}

/** Replaces what is in `node`. @param {Element} node @param {Child[]} children */
export function fill(node, ...children) {
    node.replaceChildren();
    for (const child of children) {
        if (child) node.append(typeof child === "string" ? printable(child) : child);
    }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
    return furnish(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    return furnish(node, attributes, children);
}

/** @param {Child} label @param {() => void} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
    const node = html("button", { type: "button", ...attributes }, label);
    node.addEventListener("click", action);
    return node;
}

/** @param {string} label @param {(text: string) => void} action */
export function searchBox(label, action) {
    const node = html("input", {
        type: "search",
        placeholder: label,
        "aria-label": label,
        spellcheck: false,
    });
    node.addEventListener("input", () => action(node.value));
    return node;
}

/**
 * Buttons of which one is down: at first, the first.
 * @param {string} name @param {string[]} labels @param {(index: number) => void} action
 */
export function switcher(name, labels, action) {
    const buttons = labels.map((label, index) =>
        button(
            label,
            () => {
                buttons.forEach((node, other) =>
                    node.setAttribute("aria-pressed", `${other === index}`),
                );
                action(index);
            },
            { "aria-pressed": index === 0 },
        ),
    );
    return html("div", { class: "switcher", role: "group", "aria-label": name }, ...buttons);
}

/** @param {string} title @param {Child[]} controls @param {Child[]} content */
export function panel(title, controls, ...content) {
    const heading = html("header", {}, html("h3", {}, title), ...controls);
    return html("section", { class: "panel", "aria-label": title }, heading, ...content);
}

/**
 * Calls `draw` when `node` gets its width, and whenever that changes.
 * @param {Element} node @param {(width: number) => void} draw
 */
export function onWidth(node, draw) {
    let drawn = 0;
    // Drawing changes the node's height, which an observer may not do in its own callback.
    new ResizeObserver(() =>
        requestAnimationFrame(() => {
            const width = node.clientWidth;
            if (width > 0 && width !== drawn) draw((drawn = width));
        }),
    ).observe(node);
}

/** @param {string} id @returns {unknown} */
export function readData(id) {
    return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}
