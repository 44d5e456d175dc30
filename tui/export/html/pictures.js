// The pictures that pictures.c has put in the page.
import { byId, clamp, countWhile, fill, html, svg, textSize } from "./elements.js";

const PICTURE_TEXT = 15; // the size of a picture's text, in its own units

/** @param {string} name */
function pictured(name) {
    const { content } = /** @type {HTMLTemplateElement} */ (byId("pictures"));
    return /** @type {Element} */ (content.getElementById(name));
}

/** @param {Element} shape @param {string} name */
export function numbersOf(shape, name) {
    return shape.getAttribute(`data-${name}`)?.split(" ").map(Number) ?? [];
}

/**
 * While liveness is being solved: the position where the solved lines end, and the sets so far.
 * @param {number} step
 */
export function unsolvedAt(step) {
    const list = /** @type {HTMLOListElement | null} */ (pictured(`unsolved-${step}`));
    const items = Array.from(list?.querySelectorAll("li") ?? []);
    return {
        solving: Boolean(list),
        end: list?.start ?? Infinity,
        sets: new Map(items.map((item) => [item.value, item.textContent ?? ""])),
    };
}

/**
 * The latest picture that was drawn by the step, and a remark if it is of an earlier one.
 * @param {"graph" | "cfg"} name
 * @param {number} step
 */
export function pictureAt(name, step) {
    /** @type {number[]} by frame */
    const steps = JSON.parse(pictured("frames").textContent ?? "");
    const frame = countWhile(steps, (each) => each <= step) - 1;
    const shapes = Array.from(pictured(name).children)
        .filter((shape) => countWhile(numbersOf(shape, "frames"), (each) => each <= frame) % 2)
        .map((shape) => document.importNode(shape, true));
    const remark = `As at step ${steps[frame]}: export fewer steps to have each drawn. `;
    return { shapes, stale: steps[frame] < step && html("b", "warning", remark) };
}

/**
 * Scales it to fit the frame, though not so far that its text is hard to read.
 * @param {HTMLElement} frame
 * @param {Element[]} shapes
 * @param {number} leastScale of the page's text
 */
export function showPicture(frame, shapes, leastScale) {
    const extent = shapes.flatMap((shape) => numbersOf(shape, "extent"));
    const [, , across, down] = extent;
    const natural = textSize() / PICTURE_TEXT;
    const fitting = 0.98 * Math.min(frame.clientWidth / across, frame.clientHeight / down);
    const scale = clamp(fitting, leastScale * natural, 1.4 * natural);
    const size = { viewBox: extent.join(" "), width: across * scale, height: down * scale };
    fill(frame, svg("svg", { class: "shapes", ...size }, shapes));
}
