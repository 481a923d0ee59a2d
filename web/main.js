// Puts the page together.
import { benchmarkView } from "./benchmark.js";
import { chooser } from "./chooser.js";
import { button, html, readData } from "./dom.js";
import { formatDate, printable } from "./format.js";
import { historyView } from "./history.js";
import { rankingsView, summariesView } from "./overview.js";
import { profilesView, repaintProfile } from "./profile.js";
import {
    COMPARISON_COLUMNS,
    comparisonRows,
    intervalReach,
    runLayout,
    verdictTone,
} from "./summary.js";
import { cell } from "./table.js";

/** Follows the system's colours until it is pressed. */
function themeButton() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    /** @param {boolean} dark */
    const apply = (dark) => {
        document.documentElement.classList.toggle("dark", dark);
        control.setAttribute("aria-pressed", String(dark));
        repaintProfile();
    };
    const control = button("Dark", () =>
        apply(!document.documentElement.classList.contains("dark")),
    );
    prefersDark.addEventListener("change", () => apply(prefersDark.matches));
    apply(prefersDark.matches);
    return control;
}

/** @param {PageData} report */
function masthead(report) {
    const verdict = report.kind === "comparison" && report.verdict;
    const sides = report.sides.map(({ title }, index) =>
        html(
            "span",
            {},
            report.sides.length > 1 &&
                html(
                    "span",
                    { class: "faint" },
                    !index ? "base " : report.sides.length > 2 ? "side " : "head ",
                ),
            title,
        ),
    );
    return html(
        "header",
        { class: "masthead" },
        html(
            "div",
            {},
            html(
                "h1",
                { class: verdict ? `mark-${verdictTone(verdict)}` : undefined },
                report.title,
            ),
            html("p", { class: "sides" }, html("b", {}, "tare"), ...sides),
        ),
        themeButton(),
    );
}

/** @param {PageData} report */
function content(report) {
    if (report.kind === "history") return historyView(report.history);
    if (report.kind === "profile") return [profilesView(report.profiles).element];
    const { benchmarks } = report;
    /** @param {Benchmark} benchmark */
    const detailOf = (benchmark) =>
        benchmarkView(
            benchmark,
            /** @type {Detail} */ (readData(`detail-${benchmarks.indexOf(benchmark)}`)),
        );
    if (report.kind === "run") {
        const { columns, rowsOf } = runLayout(benchmarks);
        return [
            ...rankingsView(report.rankings),
            ...chooser(benchmarks, columns, rowsOf, detailOf),
        ];
    }
    const reach = intervalReach(benchmarks);
    return [
        summariesView(report.summaries),
        ...rankingsView(report.rankings),
        ...chooser(benchmarks, COMPARISON_COLUMNS, (item) => comparisonRows(item, reach), detailOf),
    ];
}

/** @param {PageData} report */
function colophon({ sides, version }) {
    const facts = [...new Set(sides.flatMap(({ environment }) => Object.keys(environment)))];
    /** @param {string} name @param {string[]} values */
    const row = (name, values) =>
        html(
            "tr",
            {},
            html("th", { scope: "row" }, name),
            cell("", [...new Set(values)].join(" → ")),
        );
    return html(
        "footer",
        { class: "faint" },
        facts.length > 0 &&
            html(
                "details",
                {},
                html("summary", {}, "Where it was measured"),
                html(
                    "table",
                    {},
                    row(
                        "time",
                        sides.map(({ time }) => formatDate(time)),
                    ),
                    ...facts.map((fact) =>
                        row(
                            fact,
                            sides.map(({ environment }) => environment[fact] ?? "unknown"),
                        ),
                    ),
                ),
            ),
        html("p", {}, `Written by tare ${version}.`),
    );
}

/** @param {PageData} report */
function showReport(report) {
    document.title = printable(`tare: ${report.title}`);
    const warnings = report.diagnostics.map(({ message }) => html("li", {}, message));
    document.body.append(
        masthead(report),
        html(
            "main",
            { class: "stack" },
            warnings.length > 0 &&
                html("ul", { class: "warnings", "aria-label": "Warnings" }, ...warnings),
            ...content(report),
        ),
        colophon(report),
    );
}

showReport(/** @type {PageData} */ (readData("report")));
