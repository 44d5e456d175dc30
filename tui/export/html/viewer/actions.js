// All that a key or a button can do. One table feeds the keys, the buttons and the help.
import { byId, clamp, countWhile } from "./elements.js";
import { poseQuestion } from "./quiz.js";
import { reportPositions } from "./reports.js";
import { findNext, searchBox } from "./search.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { offeredViews } from "./views.js";

/** @param {number} rows */
function moveCursor(rows) {
    const reported = reportPositions();
    if (reported.length) {
        const row = clamp(reported.indexOf(viewer.cursor) + rows, 0, reported.length - 1);
        if (viewer.step !== trace.last) viewer.go(trace.last);
        viewer.showPosition(reported[row]);
        return;
    }
    const positions = viewer.listedPositions();
    const row = countWhile(positions, (at) => at < viewer.cursor) + rows;
    viewer.showPosition(positions[clamp(row, 0, positions.length - 1)] ?? 0);
}

/** Selects each of the line's registers in turn, and then none. */
function selectOnLine() {
    const { writes = [], reads = [] } = snapshot.lines[viewer.cursor] ?? {};
    const choices = [...new Set([...writes, ...reads])];
    const register = choices[choices.indexOf(viewer.selected?.register ?? 0) + 1];
    viewer.select(register ? { register, def: -1 } : undefined);
}

/** @param {number} direction */
function cycleView(direction) {
    const names = offeredViews().map(({ name }) => name);
    viewer.showView(names[(names.indexOf(viewer.view) + direction + names.length) % names.length]);
}

/** @param {number} direction */
function turnPage(direction) {
    viewer.pageTurns += direction;
    viewer.showPosition(viewer.cursor);
}

/** @param {"fullText" | "codeBeside" | "wholePicture"} setting */
function toggleSetting(setting) {
    viewer[setting] = !viewer[setting];
    viewer.showPosition(viewer.cursor);
}

/** @param {number} direction */
function resizeText(direction) {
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

function dropSelection() {
    searchBox().value = "";
    searchBox().ariaInvalid = "false";
    if (viewer.question) viewer.go(viewer.step);
    viewer.select(undefined);
}

export function helpDialog() {
    return /** @type {HTMLDialogElement} */ (byId("help"));
}

/**
 * An action that has a direction takes two names and two lists of keys: backward, then forward.
 * Page Up and Page Down step, since a presenter's remote control sends those.
 * @type {{names?: string[], keys: string[][], help: string,
 *     run: (direction: number) => void}[]}
 */
export const ACTIONS = [
    {
        names: ["back", "step"],
        keys: [
            ["ArrowLeft", "h", "PageUp"],
            ["ArrowRight", "l", "PageDown", " "],
        ],
        help: "one step",
        run: (direction) => viewer.go(viewer.step + direction),
    },
    {
        keys: [
            ["H", "Shift+ArrowLeft"],
            ["L", "Shift+ArrowRight"],
        ],
        help: "ten steps",
        run: (direction) => viewer.go(viewer.step + 10 * direction),
    },
    {
        names: ["previous-pass", "next-pass"],
        keys: [["["], ["]"]],
        help: "to the end of a pass",
        run: (direction) => viewer.goByPass(direction),
    },
    {
        names: ["first", "last"],
        keys: [
            ["Home", "g"],
            ["End", "G"],
        ],
        help: "to the first step, or the last",
        run: (direction) => viewer.go(direction * Infinity),
    },
    {
        keys: [["{"], ["}"]],
        help: "to a step about the selection, or the cursor's line",
        run: (direction) => viewer.goAmong(viewer.stepsAbout(), direction),
    },
    {
        keys: [["B"], ["b"]],
        help: "to a bookmark or a note",
        run: (direction) =>
            viewer.goAmong(
                trace.page.bookmarks.map(({ step }) => step),
                direction,
            ),
    },
    { names: ["play"], keys: [["p"]], help: "play or pause", run: () => viewer.togglePlay() },
    {
        keys: [
            ["ArrowUp", "k"],
            ["ArrowDown", "j"],
        ],
        help: "move the cursor",
        run: moveCursor,
    },
    { keys: [["Enter"]], help: "select each register of the line in turn", run: selectOnLine },
    {
        keys: [["w"]],
        help: "why: the decisions behind the selection, or the line",
        run: () => viewer.ask(),
    },
    { names: ["quiz"], keys: [["z"]], help: "the next question of the quiz", run: poseQuestion },
    {
        keys: [["/"]],
        help: "search the view, the code and the steps",
        run: () => searchBox().select(),
    },
    { keys: [["N"], ["n"]], help: "to a match, or a mention of the selection", run: findNext },
    {
        keys: [["Escape"]],
        help: "drop the search, the selection and the question",
        run: dropSelection,
    },
    { keys: [["V"], ["v"]], help: "another view; so do the digits", run: cycleView },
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
        run: () => toggleSetting("codeBeside"),
    },
    {
        names: ["whole-picture"],
        keys: [["f"]],
        help: "fit the whole picture in, however small",
        run: () => toggleSetting("wholePicture"),
    },
    {
        names: ["full-text"],
        keys: [["t"]],
        help: "instructions in full",
        run: () => toggleSetting("fullText"),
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
