// Finds words in the view on screen, or else in the code, or else in the steps' sentences.
import { byId } from "./elements.js";
import { rowWords } from "./listing.js";
import { reportOf, reportWords } from "./reports.js";
import { sourceWords } from "./source.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { plainWords } from "./words.js";

export function searchBox() {
    return /** @type {HTMLInputElement} */ (byId("search"));
}

/**
 * The nearest in that direction, going round at the end.
 * @param {number[]} found rising
 * @param {number} from
 * @param {number} direction
 */
function nextAmong(found, from, direction) {
    const nearest = direction > 0 ? 0 : -1;
    return found.filter((each) => (each - from) * direction > 0).at(nearest) ?? found.at(nearest);
}

/** @param {string} text @param {string} wanted */
function holdsWords(text, wanted) {
    return text.replace(/\s+/g, " ").toLowerCase().includes(wanted);
}

/**
 * The line with that slot index, or else those that hold the words, or else those whose source does.
 * @param {string} wanted
 */
function linesMatching(wanted) {
    const positions = viewer.listedPositions().filter((at) => snapshot.lines[at]);
    const index = /^(\d+)[berd]?$/.exec(wanted)?.[1];
    /** @type {((position: number, line: Instruction) => boolean)[]} */
    const tests = [
        (at) => snapshot.numbered[at] && String(snapshot.number(at)) === index,
        (_, line) => holdsWords(rowWords(line), wanted),
        (at) => holdsWords(sourceWords(at), wanted),
    ];
    for (const test of tests) {
        const found = positions.filter((at) =>
            test(at, /** @type {Instruction} */ (snapshot.lines[at])),
        );
        if (found.length) return found;
    }
    return [];
}

/** @typedef {(wanted: string, direction: number) => boolean} Search false if nothing matches */

/** @type {Search} */
function searchReport(wanted, direction) {
    const rows = reportOf(viewer.view)?.rows ?? [];
    const found = [...rows.keys()].filter((row) => holdsWords(reportWords(rows[row]), wanted));
    const row = nextAmong(found, viewer.foundRow ?? -1, direction);
    if (row === undefined) return false;
    viewer.showPosition(rows[row].position ?? viewer.cursor);
    viewer.foundRow = row;
    viewer.pageTurns = 0;
    return true;
}

/** @type {Search} */
function searchCode(wanted, direction) {
    const position = nextAmong(linesMatching(wanted), viewer.cursor, direction);
    if (position === undefined) return false;
    if (viewer.view !== "source" && !byId("code").clientWidth) viewer.showView("code");
    viewer.showPosition(position);
    return true;
}

/** @type {Search} */
function searchSteps(wanted, direction) {
    const found = trace
        .stepNumbers()
        .filter((step) => holdsWords(plainWords(trace.step(step).text), wanted));
    const step = nextAmong(found, viewer.step, direction);
    if (step !== undefined) viewer.go(step);
    return step !== undefined;
}

/** @param {number} direction */
function findSelected(direction) {
    const found = viewer.listedPositions().filter((at) => {
        const { writes = [], reads = [] } = snapshot.lines[at] ?? {};
        return [...writes, ...reads].some((id) => viewer.isSelected(id));
    });
    viewer.showPosition(nextAmong(found, viewer.cursor, direction) ?? viewer.cursor);
}

/** With no words, to a line that names the selected register. @param {number} direction */
export function findNext(direction) {
    const wanted = searchBox().value.trim().replace(/\s+/g, " ").toLowerCase();
    const searches =
        viewer.view === "steps"
            ? [searchSteps, searchCode]
            : [searchReport, searchCode, searchSteps];
    if (!wanted) findSelected(direction);
    const found = !wanted || searches.some((search) => search(wanted, direction));
    searchBox().ariaInvalid = String(!found);
}
