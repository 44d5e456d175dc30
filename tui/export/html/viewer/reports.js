// The views that reports.c has drawn. A click on a row goes to its line, and asks why.
import { html, onPhone } from "./elements.js";
import { drawPage, LONG_PAGE } from "./pages.js";
import { trace, viewer } from "./viewer.js";

/** @param {string} view @returns {PrintedView | undefined} */
export function reportOf(view) {
    const narrow = onPhone() && trace.contents.find(`narrow-report-${view}`);
    return narrow || trace.contents.find(`report-${view}`);
}

/** The lines of the code that the rows of the report on screen lead to, in its order. */
export function reportPositions() {
    const rows = reportOf(viewer.shownView)?.rows ?? [];
    return [...new Set(rows.flatMap(({ position }) => position ?? []))];
}

/** @param {ReportRow} row */
export function reportWords({ runs }) {
    return runs.filter((_, index) => index % 2).join("");
}

/** @param {ReportRow} row */
function reportRow({ position, runs }) {
    const leads = position !== undefined && {
        "data-step": trace.last,
        "data-position": position,
        "data-ask": "line",
    };
    const spans = runs.flatMap((text, at) => (at % 2 ? [html("span", runs[at - 1], text)] : []));
    const classes = viewer.view === "asm" ? "report wraps" : "report";
    return html("pre", { class: classes, ...leads }, spans);
}

/** A sentence may wrap, but the titles of columns must stay above them. @param {ReportRow} row */
function headingRow(row) {
    const element = reportRow(row);
    element.classList.toggle("sentence", !reportWords(row).trim().includes("  "));
    return element;
}

/** @param {HTMLElement} pane */
export function drawReport(pane) {
    const { heading, rows } = /** @type {PrintedView} */ (reportOf(viewer.view));
    drawPage(pane, {
        heading: heading.map(headingRow),
        items: rows,
        focus: viewer.foundRow ?? rows.findIndex(({ position }) => position === viewer.cursor),
        length: LONG_PAGE,
        draw: reportRow,
    });
}
