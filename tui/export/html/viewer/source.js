// The code under its source lines, with the variables that its registers hold.
import { classes, html } from "./elements.js";
import { drawPage, LONG_PAGE } from "./pages.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { code, plainWords, prose } from "./words.js";

/** Its line's number and its caller's; 0 for none. @param {number} position @returns {number[]} */
function locationOf(position) {
    return trace.contents.find("locations")?.[position] ?? [0, 0];
}

/** @param {number} position @returns {SourceLine | undefined} */
export function sourceLine(position) {
    return trace.contents.find("sources")?.[locationOf(position)[0]];
}

/** Such as "%7 sum  %9 i". @param {number} position @returns {Prose} */
export function sourceNames(position) {
    const since = Math.max(snapshot.lines[position]?.since ?? 0, trace.first);
    /** @type {[number, Prose][]} */
    const changes = trace.contents.find(`names-${position}-${since}`) ?? [];
    return changes.filter(([step]) => step <= viewer.step).at(-1)?.[1] ?? "";
}

/** For searching. @param {number} position */
export function sourceWords(position) {
    const { place = "", text = "" } = sourceLine(position) ?? {};
    return `${place}  ${text}  ${plainWords(sourceNames(position))}`;
}

/** @param {number} position */
export function sourceHeading(position) {
    const source = sourceLine(position);
    /** @type {SourceLine | undefined} */
    const caller = trace.contents.find("sources")?.[locationOf(position)[1]];
    if (!source) return undefined;
    return html(
        "p",
        "source",
        `${source.place}  `,
        html("b", "", source.text),
        caller && html("span", "facts", `  inlined at ${caller.place}`),
    );
}

/** @param {{position: number, beginsRun: boolean}} row */
function sourceRow({ position, beginsRun }) {
    const line = /** @type {Instruction} */ (snapshot.lines[position]);
    const style = classes("sourced", trace.entries[position].kind, viewer.changes.kindAt(position));
    return html(
        "div",
        "",
        beginsRun && sourceHeading(position),
        html(
            "div",
            { class: style, "data-position": position, "data-ask": "line" },
            html("span", "facts", snapshot.numbered[position] && snapshot.number(position)),
            html("code", "", code(line)),
            html("span", "names", prose(sourceNames(position))),
        ),
    );
}

/** A source line stands above each run of its instructions in a block. @param {HTMLElement} pane */
export function drawSource(pane) {
    let above = "";
    const items = viewer
        .listedPositions()
        .filter((position) => snapshot.lines[position])
        .map((position) => {
            if (trace.entries[position].kind === "label") above = "";
            const location = sourceLine(position) ? String(locationOf(position)) : above;
            const beginsRun = location !== above;
            above = location;
            return { position, beginsRun };
        });
    drawPage(pane, {
        items,
        focus: items.findIndex(({ position }) => position >= viewer.cursor),
        length: LONG_PAGE,
        draw: sourceRow,
    });
}
