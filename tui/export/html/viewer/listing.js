// The code, a row for each line on screen. The chart is drawn over the same rows.
import { drawChart } from "./chart.js";
import {
    byId,
    cellCount,
    clamp,
    classes,
    countWhile,
    fill,
    html,
    onPhone,
    svg,
    textSize,
} from "./elements.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { code, printLoop, registerName, textOf } from "./words.js";

/**
 * The rows on screen, and their measures in pixels.
 * @typedef {{positions: number[], rowHeight: number, size: number, width: number}} Screenful
 */

const ROW_HEIGHT = 1.55; // these are in units of the text's size
const CELL_WIDTH = 0.605;
const SHORTEST_LISTING = 18; // in cells
const WIDE_PANE = 45;
const LEAST_CHART = 10;
const MOST_SUCCESSORS_SHOWN = 3;

export const CHANGE_SIGNS = { added: "+", removed: "−", rewritten: "~" };

const ROLE_TAGS = new Map([
    ["input", ""],
    ["jump", "new edge"],
    ["phi-source", "φ copy"],
    ["phi-result", "φ result"],
    ["tie-copy", "tie"],
    ["part-copy", "part"],
    ["rematerialised", "remat"],
]);

/** @param {Instruction} line */
function roleWords(line) {
    return ROLE_TAGS.get(line.role) ?? line.role;
}

/** The row's code and its tag, for searching. @param {Instruction} line */
export function rowWords(line) {
    const tag = roleWords(line);
    return `${textOf(line)} ${tag && `${tag} ${trace.name(line.subject)}`}`.trimEnd();
}

/** @param {Instruction} line */
function roleTag(line) {
    const tag = roleWords(line);
    const subject = line.subject ? [" ", registerName(line.subject)] : [];
    return tag && html("span", { class: "tag", "data-role": line.role }, tag, subject);
}

/** @param {number} block */
function blockFacts(block) {
    const successors = snapshot.blocks.get(block)?.successors ?? [];
    const links = successors.slice(0, MOST_SUCCESSORS_SHOWN).flatMap((id) => {
        const label = snapshot.blocks.get(id)?.label;
        const position = label === undefined ? undefined : trace.positionOf(label);
        return [" ", html("span", { "data-position": position }, snapshot.blockName(id))];
    });
    const more = successors.length - MOST_SUCCESSORS_SHOWN;
    const loop = printLoop(snapshot.frequencies.get(block));
    return html(
        "span",
        "facts",
        links.length > 0 && " →",
        links,
        more > 0 && ` +${more}`,
        loop && `  ${loop}`,
    );
}

/**
 * How many of the bank's registers are live after the line.
 * @param {number} position
 * @param {Segment[]} rivals
 * @param {number} limit
 */
function pressureCell(position, rivals, limit) {
    const point = 4 * position + (trace.entries[position].kind === "label" ? 0 : 2);
    const count = rivals
        .filter(({ start, end }) => start <= point && point < end)
        .map(({ register }) => snapshot.virtuals.get(register)?.class ?? 0)
        .reduce((sum, id) => sum + trace.facts.class_widths[id], 0);
    const excess = limit > 0 && count > limit;
    const style = `--share: ${limit ? Math.min(count / limit, 1) : 0}`;
    return html(
        "span",
        { class: classes("pressure", excess && "excess"), style },
        count,
        excess && "!",
    );
}

/** @param {number} position */
function listingRow(position) {
    const { changes } = viewer;
    const entry = trace.entries[position];
    const line = snapshot.lines[position];
    const shown = /** @type {Instruction} */ (line ?? changes.lines.get(position)?.before);
    const change = changes.kindAt(position);
    const subject = viewer.topic.entries.includes(entry.id) && "subject";
    const style = classes(
        "row",
        entry.kind,
        change,
        subject,
        position === viewer.cursor && "cursor",
    );
    return html(
        "div",
        { class: style, "data-position": position, "data-ask": "line" },
        html("span", "sign", change && CHANGE_SIGNS[change]),
        html("span", "slot", line && snapshot.numbered[position] && snapshot.number(position)),
        html(
            "span",
            { class: "statement", title: shown.text },
            html(
                "span",
                "cut",
                html("code", "", line ? code(line) : textOf(shown)),
                line && entry.kind === "label" && blockFacts(entry.block),
            ),
            line && roleTag(line),
        ),
    );
}

/** @type {number[]} for brief text, and for full */
const usualLengths = [];

/** Cells enough for nearly every line of any step, so that the chart stays put. */
function usualLength() {
    const { fullText } = viewer;
    if (!usualLengths[Number(fullText)]) {
        const lines = [...trace.versions.values()].flat();
        const stride = Math.ceil(lines.length / 2000);
        const sample = lines
            .filter((_, index) => index % stride === 0)
            .map((line) => {
                const tag = line.role === "input" ? 0 : 10;
                return cellCount(fullText ? line.text : line.brief) + tag;
            });
        sample.sort((left, right) => left - right);
        usualLengths[Number(fullText)] =
            Math.max(sample[Math.floor(sample.length * 0.95)] ?? 0, SHORTEST_LISTING) + 4;
    }
    return usualLengths[Number(fullText)];
}

/** In cells. @param {number[]} positions */
function longestRow(positions) {
    return positions.reduce((longest, position) => {
        const line = snapshot.lines[position];
        return Math.max(longest, line ? rowWords(line).length : 0);
    }, SHORTEST_LISTING);
}

/**
 * Scrolls to the cursor, and to as much of the rest of the change as fits.
 * @param {HTMLElement} pane
 * @param {number[]} positions
 * @param {number} rowHeight
 */
function scrollToCursor(pane, positions, rowHeight) {
    /** @type {(position: number) => number} */
    const rowOf = (position) => countWhile(positions, (each) => each < position);
    const room = (pane.clientHeight - byId("code-heading").offsetHeight) / rowHeight;
    const cursor = rowOf(viewer.cursor);
    const changed = viewer.changes.lines.has(viewer.cursor)
        ? viewer.changes.positions.map(rowOf)
        : [];
    const near = [cursor, ...changed.filter((row) => Math.abs(row - cursor) < room / 2 - 1)];
    const [first, last] = [Math.min(...near), Math.max(...near)];
    const top = pane.scrollTop / rowHeight;
    if (first < top + 1 || last > top + room - 2)
        pane.scrollTop = Math.round((first + last + 1 - room) / 2) * rowHeight;
}

/**
 * The block that the top row is in, and the changes that are off screen.
 * @param {number[]} positions
 */
function whereabouts(positions) {
    const { changes } = viewer;
    const top = trace.entries[positions[0]];
    const above = changes.positions.filter((at) => at < top.position);
    const below = changes.positions.filter((at) => at > positions[positions.length - 1]);
    /** @type {(arrow: string, count: number, position: number | undefined) => Child} */
    const offScreen = (arrow, count, position) =>
        count > 0 &&
        html("button", { class: "tag", "data-position": position }, `${arrow} ${count} changed`);
    return [
        html("span", "cut", top.kind !== "label" && `in ${snapshot.blockName(top.block)}`),
        offScreen("↑", above.length, above.at(-1)),
        offScreen("↓", below.length, below[0]),
    ];
}

/** @param {number[]} positions @param {Segment[]} segments @param {number} solvedEnd */
function drawRows(positions, segments, solvedEnd) {
    const bank = viewer.bank();
    const limit = trace.facts.banks.find(({ name }) => name === bank)?.size ?? 0;
    const rivals = segments.filter(
        ({ register }) =>
            trace.registers[register].bank === bank &&
            (trace.isVirtual(register) || trace.facts.physicals[register]?.competes),
    );
    const rows = positions.map((position) => {
        const row = listingRow(position);
        if (snapshot.lines[position] && position < solvedEnd)
            row.append(pressureCell(position, rivals, limit));
        return row;
    });
    fill(byId("rows"), rows);
    fill(byId("pressure-heading"), "live", limit > 0 && `\nof ${limit}`);
    fill(byId("whereabouts"), whereabouts(positions));
}

export function drawListing() {
    const pane = byId("code");
    const all = viewer.listedPositions();
    if (!pane.clientWidth || !all.length) {
        ["rows", "chart", "chart-heading"].forEach((id) => fill(byId(id)));
        return;
    }
    const size = textSize();
    const rowHeight = Math.round(ROW_HEIGHT * size);
    const digits = String(16 * trace.entries.length).length;
    const wide = pane.clientWidth > WIDE_PANE * size;
    const pressureWidth = (wide ? 4.4 : 2.2) * size;
    // A phone cuts no line: the pane scrolls sideways to the chart.
    const phone = onPhone();
    const cells = phone ? longestRow(all) + 5 : usualLength() + (wide ? 10 : 3);
    const wanted = (cells + digits) * CELL_WIDTH * size;
    const widest = pane.clientWidth * (viewer.fullText ? 0.72 : wide ? 0.56 : 0.6);
    const listingWidth = Math.round(phone ? wanted : Math.min(wanted, widest));
    const rest = pane.clientWidth - listingWidth - pressureWidth;
    const width = phone && rest < LEAST_CHART * size ? pane.clientWidth - pressureWidth : rest;
    const height = (all.length + 0.5) * rowHeight + byId("code-heading").offsetHeight;
    pane.style.cssText = `--row: ${rowHeight}px; --digits: ${digits}; --listing: ${listingWidth}px;
        --pressure: ${pressureWidth}px; --screen: ${pane.clientHeight}px; --height: ${height}px;
        --width: ${listingWidth + width + pressureWidth}px`;
    pane.classList.toggle("narrow", !wide);
    const inSight = pane.scrollLeft + pane.clientWidth;
    byId("to-chart").hidden = inSight >= listingWidth + width;
    byId("to-chart").style.left = `${inSight}px`;
    if (viewer.following) scrollToCursor(pane, all, rowHeight);

    const first = clamp(Math.floor(pane.scrollTop / rowHeight), 0, all.length - 1);
    const room = pane.clientHeight - byId("code-heading").offsetHeight;
    const hidden = pane.scrollTop - first * rowHeight;
    const positions = all.slice(first, first + Math.max(1, Math.ceil((room + hidden) / rowHeight)));
    const segments = snapshot.segmentsBetween(positions[0], positions[positions.length - 1]);
    byId("code-body").style.translate = `0 ${-hidden}px`;
    // The bars and the counts would give away the answer that is being worked out.
    const unsolved = trace.unsolved(viewer.step);
    const end = unsolved?.solved_end ?? Infinity;
    const solved = positions.filter((position) => position < end);
    drawRows(positions, segments, end);
    drawChart(
        { positions: solved, rowHeight, size, width },
        solved.length ? snapshot.segmentsBetween(solved[0], solved[solved.length - 1]) : [],
    );
    byId("chart").classList.toggle("solving", Boolean(unsolved));
    positions.forEach((position, row) => {
        const place = { class: "live-sets", x: size, y: (row + 0.5) * rowHeight };
        const set = unsolved?.sets[position];
        if (set) byId("chart").append(svg("text", place, set));
    });
}
