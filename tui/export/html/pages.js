// A long list is drawn a page at a time, starting with the page that the step is about.
import { clamp, fill, html, reveal } from "./elements.js";
import { viewer } from "./viewer.js";

const PAGE_LENGTH = 50;

/**
 * @template T
 * @param {HTMLElement} pane
 * @param {{items: T[], focus: number, empty: string, draw: (item: T) => HTMLElement}} list
 *     `focus` is an index, or -1
 */
export function drawPage(pane, { items, focus, empty, draw }) {
    const home = Math.floor(Math.max(focus, 0) / PAGE_LENGTH);
    const page = clamp(home + viewer.pageTurns, 0, Math.ceil(items.length / PAGE_LENGTH) - 1);
    const start = page * PAGE_LENGTH;
    const cards = items.slice(start, start + PAGE_LENGTH).map(draw);
    const later = items.length - start - cards.length;
    const { scrollTop } = pane;
    cards[focus - start]?.classList.add("focused");
    fill(
        pane,
        start > 0 &&
            html("button", { class: "turn", "data-action": "earlier-page" }, `↑ ${start} earlier`),
        cards,
        later > 0 &&
            html("button", { class: "turn", "data-action": "later-page" }, `↓ ${later} more`),
        !items.length && html("p", "empty", empty),
    );
    pane.scrollTop = scrollTop;
    if (viewer.following)
        reveal(pane, cards[focus - start] ?? (viewer.pageTurns ? cards[0] : null));
}
