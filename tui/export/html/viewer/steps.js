// Lists that lead to steps: every step's sentence, and the bookmarks and notes.
import { html } from "./elements.js";
import { drawPage } from "./pages.js";
import { trace, viewer } from "./viewer.js";
import { plainWords } from "./words.js";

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
        items: trace.stepNumbers(),
        focus: viewer.step - trace.first,
        draw: (step) =>
            stepRow(
                step,
                trace.passOf(step).first_step === step && trace.passOf(step).name,
                plainWords(trace.step(step).text),
            ),
    });
}

/** @param {HTMLElement} pane */
export function drawBookmarks(pane) {
    const items = trace.page.bookmarks;
    drawPage(pane, {
        items,
        focus: items.findIndex(({ step }) => step === viewer.step),
        draw: ({ step, name, note }) =>
            stepRow(step, name, note || plainWords(trace.step(step).text)),
    });
}
