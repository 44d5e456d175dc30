// Listens to keys, clicks, the slider, the search box and the window.
import { ACTIONS, helpDialog } from "./actions.js";
import { followLink, readAddress } from "./address.js";
import { byId, fill, html } from "./elements.js";
import { drawListing } from "./listing.js";
import { replyToQuestion } from "./quiz.js";
import { findNext, searchBox } from "./search.js";
import { slider } from "./timeline.js";
import { trace, viewer } from "./viewer.js";
import { offeredViews } from "./views.js";

const CLICKABLE = ["action", "ask", "reply", "view", "step", "register", "position"]
    .map((name) => `[data-${name}]`)
    .join();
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
    event.preventDefault();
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

/** An element says in its data attributes what a click on it does. @param {DOMStringMap} data */
function obey({ action, ask, reply, view, step, register, def = "-1", position }) {
    if (reply) replyToQuestion(Number(reply));
    if (action) runAction(({ names = [] }) => names.indexOf(action));
    if (view) viewer.showView(view);
    if (step) viewer.go(Number(step));
    if (position) viewer.showPosition(Number(position));
    if (ask) viewer.ask(ask === "line" ? "line" : "register");
    if (!register) return;
    const chosen = { register: Number(register), def: Number(def) };
    const again =
        viewer.selected?.register === chosen.register && viewer.selected.def === chosen.def;
    viewer.select(again ? undefined : chosen);
}

/** @param {MouseEvent} event */
function onClick(event) {
    const target = event.target instanceof Element && event.target.closest(CLICKABLE);
    if (event.target === helpDialog()) helpDialog().close();
    if (!(target instanceof HTMLElement || target instanceof SVGElement)) return;
    if (event.ctrlKey || event.metaKey) return;
    const { step, register, position } = target.dataset;
    // Drawing again would drop text that the reader has just marked to copy.
    if (position && !register && !getSelection()?.isCollapsed) return;
    event.preventDefault();
    if (event.detail) target.blur(); // so that the space bar steps, rather than pressing it again
    if (step) followLink(() => obey(target.dataset));
    else obey(target.dataset);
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
    // By the time that the event comes, writeAddress() may have put the old place back.
    addEventListener("hashchange", (event) => readAddress(event.newURL));
    addEventListener("resize", () => viewer.refresh());
    slider().addEventListener("input", () => viewer.go(slider().valueAsNumber));
    byId("to-chart").addEventListener("click", () => {
        byId("code").scrollLeft = byId("code").scrollWidth;
    });
    byId("code").addEventListener("scroll", () => viewer.frame || drawListing());
}
