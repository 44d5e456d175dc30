// All that a key or a button can do. One table feeds the keys, the buttons and the help.
import { byId, clamp, countWhile } from "./elements.js";
import { viewsOf } from "./views.js";
import { textOf } from "./words.js";
/** @import { Viewer } from "./viewer.js" */

/** @param {Viewer} viewer @param {number} rows */
function moveCursor(viewer, rows) {
    const positions = viewer.listedPositions();
    const row = countWhile(positions, (at) => at < viewer.cursor) + rows;
    viewer.showPosition(positions[clamp(row, 0, positions.length - 1)] ?? 0);
}

/** Selects each of the line's registers in turn, and then none. @param {Viewer} viewer */
function selectOnLine(viewer) {
    const { writes = [], reads = [] } = viewer.snapshot.lines[viewer.cursor] ?? {};
    const choices = [...new Set([...writes, ...reads])];
    const register = choices[choices.indexOf(viewer.selected?.register ?? 0) + 1];
    viewer.select(register ? { register, def: -1 } : undefined);
}

export function searchBox() {
    return /** @type {HTMLInputElement} */ (byId("search"));
}

/**
 * To the next line that holds the search's text, or else names the selected register.
 * @param {Viewer} viewer
 * @param {number} direction
 */
export function findNext(viewer, direction) {
    const wanted = searchBox().value.toLowerCase();
    const found = viewer.listedPositions().filter((at) => {
        const line = viewer.snapshot.lines[at];
        if (!line) return false;
        if (wanted) return textOf(viewer, line).toLowerCase().includes(wanted);
        return [...line.writes, ...line.reads].some((id) => viewer.isSelected(id));
    });
    const ahead = found.filter((at) => (at - viewer.cursor) * direction > 0);
    const nearest = direction > 0 ? 0 : -1;
    searchBox().ariaInvalid = String(Boolean(wanted) && !found.length);
    viewer.showPosition(ahead.at(nearest) ?? found.at(nearest) ?? viewer.cursor);
}

/** @param {Viewer} viewer @param {number} direction */
function cycleView(viewer, direction) {
    const names = viewsOf(viewer).map(({ name }) => name);
    viewer.showView(names[(names.indexOf(viewer.view) + direction + names.length) % names.length]);
}

/** @param {Viewer} viewer @param {number} direction */
function turnPage(viewer, direction) {
    viewer.pageTurns += direction;
    viewer.showPosition(viewer.cursor);
}

/** @param {Viewer} viewer @param {"fullText" | "codeBeside"} setting */
function toggleSetting(viewer, setting) {
    viewer[setting] = !viewer[setting];
    viewer.showPosition(viewer.cursor);
}

/** @param {Viewer} viewer @param {number} direction */
function resizeText(viewer, direction) {
    const { style } = document.documentElement;
    const zoom = Number(style.getPropertyValue("--zoom") || 1) + direction / 10;
    style.setProperty("--zoom", String(clamp(zoom, 0.6, 2)));
    viewer.showPosition(viewer.cursor);
}

function switchTheme() {
    const { style } = document.documentElement;
    const dark = style.colorScheme
        ? style.colorScheme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
}

/** @param {Viewer} viewer */
function dropSelection(viewer) {
    searchBox().value = "";
    searchBox().ariaInvalid = "false";
    viewer.select(undefined);
}

export function helpDialog() {
    return /** @type {HTMLDialogElement} */ (byId("help"));
}

/**
 * An action that has a direction takes two names and two lists of keys: backward, then forward.
 * Page Up and Page Down step, since a presenter's remote control sends those.
 * @type {{names: string[], keys: string[][], help: string,
 *     run: (viewer: Viewer, direction: number) => void}[]}
 */
export const ACTIONS = [
    {
        names: ["back", "step"],
        keys: [
            ["ArrowLeft", "h", "PageUp"],
            ["ArrowRight", "l", "PageDown", " "],
        ],
        help: "one step",
        run: (viewer, direction) => viewer.go(viewer.step + direction),
    },
    {
        names: [],
        keys: [
            ["H", "Shift+ArrowLeft"],
            ["L", "Shift+ArrowRight"],
        ],
        help: "ten steps",
        run: (viewer, direction) => viewer.go(viewer.step + 10 * direction),
    },
    {
        names: ["previous-pass", "next-pass"],
        keys: [["["], ["]"]],
        help: "to the end of a pass",
        run: (viewer, direction) => viewer.goByPass(direction),
    },
    {
        names: [],
        keys: [
            ["Home", "g"],
            ["End", "G"],
        ],
        help: "to the first step, or the last",
        run: (viewer, direction) => viewer.go(direction * Infinity),
    },
    {
        names: [],
        keys: [["{"], ["}"]],
        help: "to a step about the selection, or the cursor's line",
        run: (viewer, direction) => viewer.goAmong(viewer.stepsAbout(), direction),
    },
    {
        names: [],
        keys: [["B"], ["b"]],
        help: "to a bookmark or a note",
        run: (viewer, direction) =>
            viewer.goAmong(
                viewer.trace.bookmarks.map(({ step }) => step),
                direction,
            ),
    },
    { names: ["play"], keys: [["p"]], help: "play or pause", run: (viewer) => viewer.togglePlay() },
    {
        names: [],
        keys: [
            ["ArrowUp", "k"],
            ["ArrowDown", "j"],
        ],
        help: "move the cursor",
        run: moveCursor,
    },
    {
        names: [],
        keys: [["Enter"]],
        help: "select each register of the line in turn",
        run: selectOnLine,
    },
    { names: [], keys: [["/"]], help: "search the code", run: () => searchBox().select() },
    {
        names: [],
        keys: [["N"], ["n"]],
        help: "to a match, or a mention of the selection",
        run: findNext,
    },
    {
        names: [],
        keys: [["Escape"]],
        help: "drop the search and the selection",
        run: dropSelection,
    },
    { names: [], keys: [["V"], ["v"]], help: "another view; so do the digits", run: cycleView },
    {
        names: ["earlier-page", "later-page"],
        keys: [["<"], [">"]],
        help: "turn a long list's page",
        run: turnPage,
    },
    {
        names: ["code-beside"],
        keys: [["c"]],
        help: "keep the code beside the view",
        run: (viewer) => toggleSetting(viewer, "codeBeside"),
    },
    {
        names: ["full-text"],
        keys: [["t"]],
        help: "instructions in full",
        run: (viewer) => toggleSetting(viewer, "fullText"),
    },
    {
        names: ["smaller", "larger"],
        keys: [["-"], ["+", "="]],
        help: "the size of the text",
        run: resizeText,
    },
    { names: ["theme"], keys: [["d"]], help: "dark or light", run: switchTheme },
    { names: ["help"], keys: [["?"]], help: "this help", run: () => helpDialog().showModal() },
];
