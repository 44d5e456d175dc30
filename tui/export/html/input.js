// Listens to keys, clicks, the slider, the search box and the window.
import { ACTIONS, findNext, helpDialog, searchBox } from "./actions.js";
import { readAddress } from "./address.js";
import { byId, fill, html } from "./elements.js";
import { drawListing } from "./listing.js";
import { slider } from "./timeline.js";
import { trace, viewer } from "./viewer.js";
import { offeredViews } from "./views.js";

const KEY_CAPS = new Map([
    ["ArrowLeft", "←"],
    ["ArrowRight", "→"],
    ["ArrowUp", "↑"],
    ["ArrowDown", "↓"],
    ["Escape", "Esc"],
]);

/**
 * Runs the action in which `find` gives a direction's index.
 * @param {(action: typeof ACTIONS[0]) => number} find
 */
function runAction(find) {
    const action = ACTIONS.find((each) => find(each) >= 0);
    action?.run(find(action) ? 1 : -1);
    return Boolean(action);
}

/** @param {KeyboardEvent} event */
function onSearchKey(event) {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    const register = trace.registerIds.get(searchBox().value);
    searchBox().blur();
    if (event.key === "Escape") return;
    if (register) {
        searchBox().value = "";
        viewer.select({ register, def: -1 });
    }
    findNext(1);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
    // Some keyboards need Option, or AltGr, which may arrive as Ctrl and Alt, to type a bracket.
    const typed = event.altKey && "[]{}".includes(event.key);
    if (helpDialog().open || (!typed && (event.ctrlKey || event.metaKey || event.altKey))) return;
    if (event.target === searchBox()) {
        onSearchKey(event);
        return;
    }
    const onControl = event.target instanceof Element && event.target.matches("button, a");
    if (onControl && (event.key === "Enter" || event.key === " ")) return;
    const key = event.shiftKey && event.key.startsWith("Arrow") ? `Shift+${event.key}` : event.key;
    const view = offeredViews()[Number(key) - 1];
    if (view) viewer.showView(view.name);
    if (view || runAction(({ keys }) => keys.findIndex((list) => list.includes(key))))
        event.preventDefault();
}

/** An element says in its data attributes what a click on it does. @param {MouseEvent} event */
function onClick(event) {
    const selector = "[data-action], [data-view], [data-step], [data-register], [data-position]";
    const target = event.target instanceof Element && event.target.closest(selector);
    if (event.target === helpDialog()) helpDialog().close();
    if (
        !(target instanceof HTMLElement || target instanceof SVGElement) ||
        event.ctrlKey ||
        event.metaKey
    )
        return;
    const { action, view, step, register, def = -1, position } = target.dataset;
    // Drawing again would drop text that the reader has just marked to copy.
    if (position && !register && !getSelection()?.isCollapsed) return;
    event.preventDefault();
    if (event.detail) target.blur(); // so that the space bar steps, rather than pressing it again
    if (action) runAction(({ names = [] }) => names.indexOf(action));
    if (view) viewer.showView(view);
    if (step) viewer.go(Number(step));
    if (position) viewer.showPosition(Number(position));
    if (!register) return;
    const chosen = { register: Number(register), def: Number(def) };
    const again =
        viewer.selected?.register === chosen.register && viewer.selected.def === chosen.def;
    viewer.select(again ? undefined : chosen);
}

function listKeys() {
    const rows = ACTIONS.flatMap(({ keys, help }) => [
        html(
            "dt",
            "",
            keys.map(([key]) => html("kbd", "", KEY_CAPS.get(key) ?? key)),
        ),
        html("dd", "", help),
    ]);
    fill(byId("keys"), rows);
}

export function listen() {
    listKeys();
    addEventListener("keydown", onKey);
    addEventListener("click", onClick);
    addEventListener("hashchange", () => readAddress());
    addEventListener("resize", () => viewer.refresh());
    slider().addEventListener("input", () => viewer.go(slider().valueAsNumber));
    byId("code").addEventListener("scroll", () => viewer.frame || drawListing());
}
