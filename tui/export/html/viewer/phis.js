// Each PHI, edge by edge, with the copies that it became and what happened to them.
import { andMore, classes, html } from "./elements.js";
import { drawPage } from "./pages.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { code, registerName, stepLink, textOf } from "./words.js";

const MOST_EDGES_LISTED = 8;

/** @param {string} fate @param {number} step */
function fateOf(fate, step) {
    return html("span", "facts fate", `${fate} by ${trace.passOf(step).name}, `, stepLink(step));
}

/** @param {Phi} phi */
function beforeLowering(phi) {
    return trace.instruction(trace.entries[phi.position], Math.min(viewer.step, phi.whole_until));
}

/**
 * What was made so far in a block. Of several instructions it is the last, which writes the result.
 * @param {number[]} copies
 * @param {number} block
 */
function copyIn(copies, block) {
    return copies
        .map((position) => trace.entries[position])
        .filter((copy) => copy.block === block && copy.first_step <= viewer.step)
        .at(-1);
}

/**
 * One that is gone is shown as it was made, before any join renamed its registers.
 * @param {Entry} copy
 */
function copyCell(copy) {
    const line = snapshot.lines[copy.position];
    const style = classes("copy", viewer.changes.kindAt(copy.position));
    if (line) {
        const slot = html("span", "facts", `${snapshot.number(copy.position)} `);
        return html(
            "td",
            { class: style, "data-position": copy.position },
            slot,
            html("code", "", code(line)),
        );
    }
    const [made, last] = [copy.first_step, viewer.step].map((step) =>
        trace.instruction(copy, step),
    );
    return html(
        "td",
        style,
        made && html("s", "", textOf(made)),
        " ",
        last && fateOf("removed", last.until),
    );
}

/**
 * Each source with its block. An interpreter's PHI may have hundreds: those nearest the cursor.
 * @param {number[]} incoming
 */
function edgesListed(incoming) {
    const { cursor } = viewer;
    const edges = incoming.flatMap((source, at) => (at % 2 ? [] : [[source, incoming[at + 1]]]));
    if (edges.length <= MOST_EDGES_LISTED) return edges;
    /** @type {(edge: number[]) => number} */
    const distance = ([, id]) => {
        const block = snapshot.blocks.get(id);
        if (id === trace.entries[cursor].block) return 0;
        return block ? Math.abs(trace.positionOf(block.label) - cursor) : trace.entries.length;
    };
    edges.sort((left, right) => distance(left) - distance(right));
    return edges.slice(0, MOST_EDGES_LISTED);
}

/** @param {Phi} phi */
function phiCard(phi) {
    const entry = trace.entries[phi.position];
    const { incoming, writes } = /** @type {Instruction} */ (beforeLowering(phi));
    const ended = !snapshot.lines[phi.position] && trace.instruction(entry, viewer.step)?.until;
    /** @type {(title: string, source: number, copy: Entry | undefined) => HTMLElement} */
    const edgeRow = (title, source, copy) =>
        html(
            "tr",
            "",
            html("td", "facts", title),
            html("td", "", source > 0 && registerName(source)),
            copy
                ? copyCell(copy)
                : html("td", "copy facts", ended ? "no copy of its own" : "no copy yet"),
        );
    const edges = edgesListed(incoming).map(([source, block]) =>
        edgeRow(`from ${snapshot.blockName(block)}`, source, copyIn(phi.edge_copies, block)),
    );
    return html(
        "article",
        "card phi",
        html(
            "header",
            "",
            html("b", "", "φ "),
            writes.map((id) => registerName(id)),
            ` in ${snapshot.blockName(entry.block)} `,
            ended && fateOf("replaced", ended),
        ),
        html("table", "", edges, edgeRow("then", 0, copyIn(phi.result_copies, entry.block))),
        andMore(incoming.length / 2 - edges.length, "edges, further from the cursor"),
    );
}

/** @param {HTMLElement} pane */
export function drawPhis(pane) {
    const { changes, cursor } = viewer;
    const items = trace.facts.phis.filter((phi) => beforeLowering(phi)?.incoming.length);
    const indexes = new Map(
        items.map(({ position }, index) => [trace.entries[position].id, index]),
    );
    const about = [
        trace.entries[cursor],
        ...viewer.topic.entries.map((id) => trace.entriesById[id]),
        ...changes.positions.map((at) => trace.entries[at]),
    ];
    const focus = about
        .map(({ id, origin }) => indexes.get(origin || id))
        .find((index) => index !== undefined);
    drawPage(pane, {
        items,
        focus: focus ?? -1,
        empty: "There has been no PHI up to this step.",
        draw: phiCard,
    });
}
