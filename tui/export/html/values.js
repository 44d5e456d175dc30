// Each live register: its interval in LLVM's notation, and where each value is made and live.
import { classes, html } from "./elements.js";
import { drawPage } from "./pages.js";
import { SLOT } from "./trace.js";
import { code, hueOf, registerFacts } from "./words.js";
/** @import { Viewer } from "./viewer.js" */

const MOST_VALUES_LISTED = 24;

/**
 * A strip that stands for the whole function.
 * @param {Viewer} viewer
 * @param {Segment[]} segments
 */
function liveStrip({ snapshot, trace }, segments) {
    const length = snapshot.number(trace.entries.length - 1);
    const bars = segments.map(({ start, end }) => {
        const [left, right] = [start, end].map(
            (point) => (100 * snapshot.number(point >> 2)) / length,
        );
        return html("i", { style: `left: ${left}%; width: ${right - left}%` });
    });
    return html("span", "strip", bars);
}

/** @param {Viewer} viewer @param {number} register @param {number} def @param {number} value */
function valueRow(viewer, register, def, value) {
    const { snapshot, trace } = viewer;
    const line = snapshot.lines[def >> 2];
    const made =
        (def & 3) === SLOT.block || !line
            ? [`paths meet in ${snapshot.blockName(trace.entries[def >> 2].block)}`]
            : code(viewer, line);
    const selected = viewer.selected?.def === def && viewer.isSelected(register) && "chosen";
    return html(
        "div",
        {
            class: classes("value-row", hueOf(snapshot, register, def), selected),
            "data-register": register,
            "data-def": def,
            "data-position": def >> 2,
        },
        html("b", "", value),
        html("code", "cut", html("span", "facts", `${snapshot.printPoint(def)} `), made),
        liveStrip(
            viewer,
            snapshot.mainRange(register).segments.filter((segment) => segment.def === def),
        ),
    );
}

/** @param {Viewer} viewer @param {number} register */
function registerCard(viewer, register) {
    const { snapshot, trace } = viewer;
    const values = trace.isVirtual(register) ? [...snapshot.mainRange(register).values] : [];
    const more = values.length - MOST_VALUES_LISTED;
    return html(
        "article",
        "card",
        html("header", "", registerFacts(viewer, register)),
        values
            .slice(0, MOST_VALUES_LISTED)
            .map(([def, value]) => valueRow(viewer, register, def, value)),
        more > 0 && html("p", "facts", `and ${more} more values`),
        html("code", "interval", snapshot.printInterval(register)),
    );
}

/** @param {Viewer} viewer @param {HTMLElement} pane */
export function drawValues(viewer, pane) {
    const { trace } = viewer;
    const live = viewer.snapshot.liveRegisters();
    const items = [
        ...live.filter((id) => trace.isVirtual(id)),
        ...live.filter((id) => !trace.isVirtual(id)),
    ];
    const focus = viewer
        .subjects()
        .map((id) => items.indexOf(trace.family(id)))
        .find((index) => index >= 0);
    drawPage(viewer, pane, {
        items,
        focus: focus ?? -1,
        empty: "No register is live at this step.",
        draw: (id) => registerCard(viewer, id),
    });
}
