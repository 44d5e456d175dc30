// A long list is drawn a page at a time, starting with the page that the step is about.
import { clamp, fill, html, reveal } from "./elements.js";
import { viewer } from "./viewer.js";

const SHORT_PAGE = 50;
export const LONG_PAGE = 200; // for items of one line

/**
 * @template T
 * @param {HTMLElement} pane
 * @param {{heading?: Child[], items: T[], focus: number, length?: number, empty?: string,
 *     draw: (item: T) => HTMLElement}} list `focus` is an index, or -1
 */
export function drawPage(pane, { heading, items, focus, length = SHORT_PAGE, empty, draw }) {
    const home = Math.floor(Math.max(focus, 0) / length);
    const page = clamp(home + viewer.pageTurns, 0, Math.ceil(items.length / length) - 1);
    const start = page * length;
    const cards = items.slice(start, start + length).map(draw);
    const later = items.length - start - cards.length;
    const { scrollTop, scrollLeft } = pane;
    cards[focus - start]?.classList.add("focused");
    fill(
        pane,
        heading,
        start > 0 &&
            html("button", { class: "turn", "data-action": "earlier-page" }, `↑ ${start} earlier`),
        cards,
        later > 0 &&
            html("button", { class: "turn", "data-action": "later-page" }, `↓ ${later} more`),
        !items.length && html("p", "empty", empty),
    );
    pane.scrollTo(scrollLeft, scrollTop);
    if (viewer.following)
        reveal(pane, cards[focus - start] ?? (viewer.pageTurns ? cards[0] : null));
}
