// The top of the page: the function, the passes, and the slider with its bookmarks.
import { byId, clamp, classes, fill, html, printable, reveal } from "./elements.js";
import { trace, viewer } from "./viewer.js";

export function slider() {
    return /** @type {HTMLInputElement} */ (byId("slider"));
}

/** What stays the same at every step. */
export function buildTimeline() {
    const { heading, first, last } = trace;
    const part = (first > 0 || last < heading.last_step) && `steps ${first} to ${last}`;
    document.title = printable(`${heading.function} · passwalk`);
    fill(byId("function"), heading.function);
    fill(
        byId("origin"),
        [heading.target, heading.options, heading.file, part].filter(Boolean).join(" · "),
    );
    byId("observed").hidden = !heading.observed;
    Object.assign(slider(), { min: first, max: last });

    /** @type {(step: number) => string} */
    const along = (step) => `left: ${(100 * (step - first)) / Math.max(last - first, 1)}%`;
    const ticks = trace.passes
        .slice(0, -1)
        .map((pass) => html("i", { style: along(pass.last_step) }));
    const flags = trace.page.bookmarks.map(({ step, name, note }) => {
        const title = [`step ${step}`, name, note].filter(Boolean).join(" · ");
        return html("button", {
            style: along(step),
            title,
            "aria-label": title,
            "data-step": step,
        });
    });
    fill(byId("slider-marks"), ticks, flags);
    const passes = trace.passes.map(({ name, summary, first_step: start }) => {
        const attributes = { title: `${name}: ${summary}`, "data-step": Math.max(start, first) };
        return html("button", attributes, html("span", "cut", name), html("small", ""));
    });
    fill(byId("passes"), passes);
}

export function drawTimeline() {
    const { step } = viewer;
    const strip = byId("passes");
    trace.passes.forEach((pass, index) => {
        const button = /** @type {HTMLElement} */ (strip.children[index]);
        const count = pass.last_step - pass.first_step + 1;
        const done = clamp(step - pass.first_step + 1, 0, count);
        const current = pass === trace.passOf(step);
        button.className = classes(current && "current", done === count && "done");
        button.style.setProperty("--share", String(done / count));
        fill(button.children[1], current && step > 0 && `${done}/${count}`);
    });
    if (viewer.following) reveal(strip, strip.querySelector(".current"));
    slider().value = String(step);
    slider().style.setProperty(
        "--share",
        String((step - trace.first) / Math.max(trace.last - trace.first, 1)),
    );
    fill(byId("step"), step);
    fill(byId("last-step"), trace.heading.last_step);
    byId("play").ariaPressed = String(Boolean(viewer.player));
}
