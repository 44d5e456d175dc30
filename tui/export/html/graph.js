// The interference graph on a ring, where no edge runs through a node and nodes keep their places.
import {
    addToList,
    cellCount,
    clamp,
    classes,
    countWhile,
    fill,
    html,
    shorten,
    svg,
    textSize,
} from "./elements.js";
import { Interference } from "./interference.js";
import { CELL_WIDTH } from "./listing.js";
import { unsigned } from "./snapshot.js";
import { hueOf, registerName } from "./words.js";
/** @import { Viewer } from "./viewer.js" */

/** @typedef {{x: number, y: number}} Spot */

const MOST_NODES = 32;
const MOST_PRECOLOURED = 8;
const MOST_NAMES_LISTED = 24;
const LONGEST_LABEL = 9;
const LABEL_SIZE = 0.8; // of a node's radius
const RING_SAMPLES = 360;
const WORKLIST_ORDER = ["simplify", "freeze", "spill", "queue", "stack"];

/** How much wider than tall a node with so long a label is. @param {number} cells */
function nodeStretch(cells) {
    return Math.max(1, ((cells + 1.2) * CELL_WIDTH * LABEL_SIZE) / 2);
}

/**
 * Spots round an ellipse, further apart where stretched nodes lie side by side.
 * @param {number} count
 * @param {number} stretch
 * @param {number} width
 * @param {number} height
 */
function spaceRing(count, stretch, width, height) {
    const largest = (count > 12 ? 1.25 : 1.6) * textSize();
    const across = Math.min(width / 2 - largest * (stretch + 0.4), 0.75 * height);
    const down = Math.min(height / 2 - 1.3 * largest, 1.35 * across);
    const samples = Array.from({ length: RING_SAMPLES + 1 }, (_, index) => {
        const angle = (2 * Math.PI * index) / RING_SAMPLES;
        return { x: width / 2 + across * Math.sin(angle), y: height / 2 - down * Math.cos(angle) };
    });
    let length = 0;
    const distances = samples.map(({ x, y }, index) => {
        const before = samples[Math.max(index - 1, 0)];
        return (length += Math.hypot((x - before.x) / stretch, y - before.y));
    });
    const spots = Array.from(
        { length: count },
        (_, index) => samples[countWhile(distances, (each) => each < (length * index) / count)],
    );
    return { radius: clamp(length / count / 2.3, 4, largest), spots };
}

/** @param {Viewer} viewer @param {number} node */
function isOnStack({ snapshot }, node) {
    return snapshot.virtuals.get(node)?.worklist === "stack";
}

/**
 * The registers that have a place on the ring: the bank's, or else the focus's neighbourhood.
 * @param {Viewer} viewer
 * @param {Interference} graph
 * @param {number[]} inBank
 * @param {number | undefined} focus
 */
function ringRegisters({ snapshot, trace, cursor }, graph, inBank, focus) {
    /** @type {(id: number) => number} */
    const start = (id) => snapshot.mainRange(id).segments[0]?.start ?? 0;
    let shown = inBank;
    if (inBank.length > MOST_NODES) {
        /** @type {(id: number) => number} */
        const distance = (id) => Math.abs(start(id) - 4 * cursor);
        const around = focus
            ? [...graph.adjacent(focus, "movePartners"), ...graph.adjacent(focus, "interfering")]
            : inBank;
        const nearest = [...around].sort((left, right) => distance(left) - distance(right));
        shown = [...new Set(focus ? [focus, ...nearest] : nearest)]
            .filter((id) => trace.isVirtual(id))
            .slice(0, MOST_NODES);
    }
    // Those that start close together tend to interfere, so this order keeps edges short.
    return [...shown].sort((left, right) => start(left) - start(right) || left - right);
}

/**
 * Each edge once.
 * @param {Viewer} viewer
 * @param {Interference} graph
 * @param {number[]} nodes
 */
function edgesOf({ trace }, graph, nodes) {
    /** @type {Map<string, {ends: number[], move: boolean}>} */
    const edges = new Map();
    // A move between nodes that interfere can never be coalesced, so interference wins.
    for (const kind of /** @type {const} */ (["movePartners", "interfering"]))
        for (const node of nodes)
            for (const other of graph.adjacent(node, kind)) {
                const ends = [Math.min(node, other), Math.max(node, other)];
                if (nodes.includes(other) || !trace.isVirtual(other))
                    edges.set(String(ends), { ends, move: kind === "movePartners" });
            }
    return [...edges.values()];
}

/**
 * @param {Viewer} viewer
 * @param {Interference} graph
 * @param {number} node
 * @param {Spot & {radius: number, focused: boolean}} place
 */
function nodeShape(viewer, graph, node, { x, y, radius, focused }) {
    const { snapshot, trace } = viewer;
    const others = (graph.members.get(node) ?? []).filter((id) => id !== node);
    const name = [node, ...others].map((id) => trace.name(id)).join("&");
    const label = shorten(name, LONGEST_LABEL);
    const location = snapshot.location(node);
    const physical = !trace.isVirtual(node);
    const spilled = !physical && snapshot.virtuals.get(node)?.spill_slot;
    const coloured = physical || location > 0;
    const fontSize = radius * LABEL_SIZE;
    const half = radius * nodeStretch(cellCount(label));
    const style = classes(
        "node",
        coloured ? `coloured ${hueOf(snapshot, node)}` : isOnStack(viewer, node) && "stacked",
        focused && "focused",
        viewer.isSelected(node) && "selected",
    );
    return svg(
        "g",
        {
            class: style,
            transform: `translate(${x} ${y})`,
            "font-size": fontSize,
            "data-register": node,
        },
        svg("title", "", name),
        svg("rect", {
            x: -half,
            y: -radius,
            width: 2 * half,
            height: 2 * radius,
            rx: physical ? radius / 4 : radius,
        }),
        svg("text", { y: location ? -radius * 0.25 : 0 }, label),
        location > 0 &&
            svg(
                "text",
                { y: radius * 0.48, "font-size": fontSize * 0.68 },
                spilled ? "spilled" : trace.name(location),
            ),
    );
}

/**
 * @param {Viewer} viewer
 * @param {Interference} graph
 * @param {number[]} ring
 * @param {number | undefined} focus
 * @param {HTMLElement} frame
 */
function drawRing(viewer, graph, ring, focus, frame) {
    const { trace } = viewer;
    const nodes = ring.filter((id) => graph.nodeOf(id) === id);
    const merged = ring.map((id) => graph.nodeOf(id)).filter((id) => !trace.isVirtual(id));
    const edges = edgesOf(viewer, graph, [...new Set([...nodes, ...merged])]);
    const touched = edges
        .filter(({ ends }) => ends.includes(focus ?? 0))
        .concat(edges)
        .flatMap(({ ends }) => ends);
    const physical = [...new Set([...merged, ...touched])].filter((id) => !trace.isVirtual(id));
    const precoloured = physical.slice(0, MOST_PRECOLOURED).sort((left, right) => left - right);
    const places = [...ring, ...precoloured];

    const [width, height] = [frame.clientWidth, frame.clientHeight];
    const longest = Math.max(...places.map((id) => cellCount(trace.name(id))));
    const stretch = nodeStretch(Math.min(longest, LONGEST_LABEL));
    const { radius, spots } = spaceRing(places.length, stretch, width, height);
    /** @type {(id: number) => Spot} */
    const spot = (id) => spots[places.indexOf(id)];
    const drawn = [...nodes, ...precoloured];
    const lines = edges
        .filter(({ ends }) => ends.every((id) => drawn.includes(id)))
        .map(({ ends, move }) => {
            const [from, to] = ends.map(spot);
            const gone = ends.some((id) => isOnStack(viewer, id));
            const style = classes(
                "edge",
                move && "move",
                gone && "gone",
                ends.includes(focus ?? 0) && "lit",
            );
            return svg("line", {
                class: style,
                x1: from.x,
                y1: from.y,
                x2: to.x,
                y2: to.y,
                "data-ends": ends.map((id) => trace.name(id)).join(" "),
            });
        });
    const shapes = drawn.map((id) =>
        nodeShape(viewer, graph, id, { ...spot(id), radius, focused: id === focus }),
    );
    const hidden = physical.length - precoloured.length;
    const note =
        hidden > 0 && svg("text", { class: "aside", y: height - 4 }, `${hidden} more precoloured`);
    fill(
        frame,
        svg(
            "svg",
            { class: classes(lines.length > 60 && "dense"), width, height },
            lines,
            shapes,
            note,
        ),
    );
}

/** @param {Viewer} viewer @param {string} title @param {number[]} registers */
function nameList(viewer, title, registers) {
    const names = registers
        .slice(0, MOST_NAMES_LISTED)
        .flatMap((id) => [registerName(viewer, id), " "]);
    const more = registers.length - MOST_NAMES_LISTED;
    return [
        html("dt", "", title),
        html("dd", "", names, more > 0 && `and ${more} more`, !names.length && "none"),
    ];
}

/** Each in the order that it will be taken from. @param {Viewer} viewer */
function worklists(viewer) {
    /** @type {Map<string, Virtual[]>} */
    const lists = new Map(WORKLIST_ORDER.map((name) => [name, []]));
    for (const row of viewer.snapshot.virtuals.values())
        if (row.worklist) addToList(lists, row.worklist, row);
    return [...lists].flatMap(([name, rows]) => {
        const ranked = rows.map(({ register, priority }) => ({
            register,
            rank: unsigned(priority),
        }));
        ranked.sort((left, right) =>
            left.rank === right.rank
                ? left.register - right.register
                : left.rank < right.rank
                  ? 1
                  : -1,
        );
        return rows.length
            ? nameList(
                  viewer,
                  name,
                  ranked.map(({ register }) => register),
              )
            : [];
    });
}

/** @param {Viewer} viewer @param {HTMLElement} pane */
export function drawGraph(viewer, pane) {
    const { trace } = viewer;
    const graph = new Interference(viewer.snapshot);
    const bank = viewer.bank();
    const inBank = graph.virtuals.filter((id) => trace.registers[id].bank === bank);
    if (!inBank.length) {
        fill(
            pane,
            html(
                "p",
                "empty",
                "No virtual register of this bank is live at this step, so there is no graph.",
            ),
        );
        return;
    }
    const focus = viewer
        .subjects()
        .map((id) => graph.nodeOf(id))
        .find((id) => graph.members.has(id));
    const ring = ringRegisters(viewer, graph, inBank, focus);
    const neighbours = focus
        ? graph.adjacent(focus, "interfering").filter((id) => !isOnStack(viewer, id))
        : [];
    const centre = focus ? trace.name(focus) : "the cursor";
    const part =
        ring.length < inBank.length &&
        `${ring.length} of ${inBank.length} registers, around ${centre} · `;
    const frame = html("div", "picture");
    const lists = html(
        "dl",
        "lists",
        focus
            ? nameList(viewer, `${shorten(trace.name(focus), LONGEST_LABEL)} meets`, neighbours)
            : [],
        worklists(viewer),
    );
    const key = html(
        "p",
        "facts",
        part,
        html("i", "key"),
        " interference ",
        html("i", "key move"),
        " move",
    );
    fill(pane, key, frame, lists);
    drawRing(viewer, graph, ring, focus, frame);
}
