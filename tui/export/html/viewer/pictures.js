// The pictures that pictures.c has put in the page.
import { clamp, countWhile, fill, html, reveal, svg, textSize } from "./elements.js";
import { trace, viewer } from "./viewer.js";

const PICTURE_TEXT = 15; // the size of a picture's text, in its own units
const LEAST_SCALE = 0.78; // of the page's text

// A picture is the one thing that comes as markup, in which the exporter has escaped all text.
const picturePolicy = Reflect.get(window, "trustedTypes")?.createPolicy("pictures", {
    createHTML: String,
});

/** @param {string} shapes */
function parseShapes(shapes) {
    const markup = `<svg>${shapes}</svg>`;
    const trusted = picturePolicy?.createHTML(markup) ?? markup;
    const { body } = new DOMParser().parseFromString(trusted, "text/html");
    return Array.from(body.children[0].children);
}

/** @param {Element} shape @param {string} name */
export function numbersOf(shape, name) {
    return shape.getAttribute(`data-${name}`)?.split(" ").map(Number) ?? [];
}

/**
 * The latest picture that was drawn by the step, and a remark if it is of an earlier one.
 * @param {"graph" | "cfg"} name
 * @param {number} step
 */
export function pictureAt(name, step) {
    /** @type {number[]} by frame */
    const steps = trace.contents.find("frames");
    const frame = countWhile(steps, (each) => each <= step) - 1;
    /** @type {FilmElement[]} */
    const film = trace.contents.find(`film-${name}`);
    const seen = film.filter(({ frames }) => countWhile(frames, (each) => each <= frame) % 2);
    const shapes = parseShapes(seen.map(({ markup }) => markup).join(""));
    const remark = `As at step ${steps[frame]}: export fewer steps to have each drawn. `;
    return { shapes, stale: steps[frame] < step && html("b", "warning", remark) };
}

/**
 * Scales it to fit the frame, though unasked not so far that its text is hard to read: then it
 * scrolls. Returns whether it is that large.
 * @param {HTMLElement} frame
 * @param {Element[]} shapes
 */
function showPicture(frame, shapes) {
    const extent = shapes.flatMap((shape) => numbersOf(shape, "extent"));
    const [, , across, down] = extent;
    const natural = textSize() / PICTURE_TEXT;
    const fitting = 0.98 * Math.min(frame.clientWidth / across, frame.clientHeight / down);
    const scale = clamp(fitting, viewer.wholePicture ? 0 : LEAST_SCALE * natural, 1.4 * natural);
    const size = { viewBox: extent.join(" "), width: across * scale, height: down * scale };
    fill(frame, svg("svg", { class: "shapes", ...size }, shapes));
    return fitting < LEAST_SCALE * natural;
}

/**
 * A picture between its key and what follows, with the element that matters most in view.
 * @param {HTMLElement} pane
 * @param {{key: Child[], shapes: Element[], focus: string, below?: HTMLElement}} parts
 */
export function drawPicture(pane, { key, shapes, focus, below }) {
    const frame = html("div", "picture");
    const { scrollTop = 0, scrollLeft = 0 } = pane.querySelector(".picture") ?? {};
    const pressed = String(viewer.wholePicture);
    const fit = html("button", { "data-action": "whole-picture", "aria-pressed": pressed }, "Fit");
    fill(pane, html("div", "figure", html("p", "facts", key, fit), frame, below));
    fit.hidden = !shapes.length || !showPicture(frame, shapes);
    frame.scrollTo(scrollLeft, scrollTop);
    reveal(frame, frame.querySelector(focus));
}
