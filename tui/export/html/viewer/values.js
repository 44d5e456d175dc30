// Each live register: its interval in LLVM's notation, and where each value is made and live.
import { andMore, classes, html } from "./elements.js";
import { drawPage } from "./pages.js";
import { SLOT } from "./trace.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { code, hueOf, registerFacts } from "./words.js";

const MOST_VALUES_LISTED = 24;

/** A strip that stands for the whole function. @param {Segment[]} segments */
function liveStrip(segments) {
    const length = snapshot.number(trace.entries.length - 1);
    const bars = segments.map(({ start, end }) => {
        const [left, right] = [start, end].map(
            (point) => (100 * snapshot.number(point >> 2)) / length,
        );
        return html("i", { style: `left: ${left}%; width: ${right - left}%` });
    });
    return html("span", "strip", bars);
}

/** @param {number} register @param {number} def @param {number} value */
function valueRow(register, def, value) {
    const line = snapshot.lines[def >> 2];
    const made =
        (def & 3) === SLOT.block || !line
            ? [`paths meet in ${snapshot.blockName(trace.entries[def >> 2].block)}`]
            : code(line);
    const selected = viewer.selected?.def === def && viewer.isSelected(register) && "chosen";
    return html(
        "div",
        {
            class: classes("value-row", hueOf(register, def), selected),
            "data-register": register,
            "data-def": def,
            "data-position": def >> 2,
        },
        html("b", "", value),
        html("code", "cut", html("span", "facts", `${snapshot.printPoint(def)} `), made),
        liveStrip(snapshot.mainRange(register).segments.filter((segment) => segment.def === def)),
    );
}

/** @param {number} register */
function registerCard(register) {
    const values = trace.isVirtual(register) ? [...snapshot.mainRange(register).values] : [];
    return html(
        "article",
        "card",
        html("header", "", registerFacts(register)),
        values.slice(0, MOST_VALUES_LISTED).map(([def, value]) => valueRow(register, def, value)),
        andMore(values.length - MOST_VALUES_LISTED, "values"),
        html("code", "interval", snapshot.printInterval(register)),
    );
}

/** @param {HTMLElement} pane */
export function drawValues(pane) {
    const live = snapshot.liveRegisters();
    const items = [
        ...live.filter((id) => trace.isVirtual(id)),
        ...live.filter((id) => !trace.isVirtual(id)),
    ];
    const focus = viewer
        .subjects()
        .map((id) => items.indexOf(trace.family(id)))
        .find((index) => index >= 0);
    drawPage(pane, {
        items,
        focus: focus ?? -1,
        empty: "No register is live at this step.",
        draw: registerCard,
    });
}
