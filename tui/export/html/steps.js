// Lists that lead to steps: every step's sentence, and the bookmarks and notes.
import { html } from "./elements.js";
import { drawPage } from "./pages.js";
import { trace, viewer } from "./viewer.js";

/** @param {number} step @param {Child} tag @param {string} text */
function stepRow(step, tag, text) {
    return html(
        "a",
        { class: "step-row", href: `#step=${step}`, "data-step": step },
        html("b", "", step),
        html("span", "", tag && html("span", "tag", tag), text),
    );
}

/** @param {HTMLElement} pane */
export function drawSteps(pane) {
    drawPage(pane, {
        items: trace.steps.slice(trace.first - trace.heading.from_step),
        focus: viewer.step - trace.first,
        empty: "",
        draw: ({ step, text }) =>
            stepRow(step, trace.passOf(step).first_step === step && trace.passOf(step).name, text),
    });
}

/** @param {HTMLElement} pane */
export function drawBookmarks(pane) {
    const items = trace.bookmarks;
    drawPage(pane, {
        items,
        focus: items.findIndex(({ step }) => step === viewer.step),
        empty: "This trace has no bookmarks or notes.",
        draw: ({ step, name, note }) => stepRow(step, name, note || trace.step(step).text),
    });
}
