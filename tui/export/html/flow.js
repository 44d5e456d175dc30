// The control-flow graph, or in a large function the blocks around the cursor.
import {
    addToList,
    cellCount,
    clamp,
    classes,
    fill,
    html,
    reveal,
    shorten,
    svg,
    textSize,
} from "./elements.js";
import { layOut } from "./layers.js";
import { liveAt } from "./snapshot.js";
import { hueOf, printLoop } from "./words.js";
/** @import { Route, Vertex } from "./layers.js" */
/** @import { Viewer } from "./viewer.js" */

const MOST_BLOCKS = 40;
const LONGEST_CAPTION = 24;
// In the drawing's own units, in which a block's name is 14 high.
const BOX = { height: 44, pitch: 80, gap: 26, margin: 34, text: 14, cell: 7.3 };

/** @param {Viewer} viewer @param {Map<number, number[]>} predecessors */
function blocksShown({ snapshot, trace, cursor }, predecessors) {
    const { blocks } = snapshot;
    const near = new Set(blocks.size > MOST_BLOCKS ? [trace.entries[cursor].block] : blocks.keys());
    for (const id of near)
        for (const other of [
            ...(blocks.get(id)?.successors ?? []),
            ...(predecessors.get(id) ?? []),
        ])
            if (near.size < MOST_BLOCKS) near.add(other);
    const shown = [...near].flatMap((id) => blocks.get(id) ?? []);
    return shown.sort(
        (left, right) => trace.positionOf(left.label) - trace.positionOf(right.label),
    );
}

/**
 * A block's name, and its size and loop.
 * @param {Viewer} viewer
 * @param {Block} block
 */
function captionsOf({ snapshot, trace }, { block, label }) {
    const start = trace.positionOf(label);
    let count = 0;
    for (
        let at = start + 1;
        at < trace.entries.length - 1 && trace.entries[at].block === block;
        at++
    )
        count += Number(Boolean(snapshot.lines[at]));
    const name = snapshot.lines[start]?.brief.replace(/:$/, "") ?? "";
    const facts = [
        `${count} ${count === 1 ? "line" : "lines"}`,
        printLoop(snapshot.frequencies.get(block)),
    ];
    return [shorten(name, LONGEST_CAPTION), facts.filter(Boolean).join(" · ")];
}

/** @param {Route} route @param {Route[]} routes */
function routePath(route, routes) {
    const { path, back } = route;
    /** @type {(vertex: Vertex) => number} */
    const top = (vertex) => vertex.layer * BOX.pitch;
    if (path.length === 1) {
        const [x, y] = [path[0].x + path[0].width / 2, top(path[0]) + BOX.height / 2];
        return `M${x} ${y + 12}c32 14 32 -38 1 -24`;
    }
    // Edges leave and enter a box side by side, in the order of where they lead.
    /** @type {(end: number, next: number) => number} */
    const port = (end, next) => {
        const vertex = /** @type {Vertex} */ (path.at(end));
        const sharing = routes.filter(
            (other) => other.path.length > 1 && other.path.at(end) === vertex,
        );
        sharing.sort((left, right) => (left.path.at(next)?.x ?? 0) - (right.path.at(next)?.x ?? 0));
        return (
            vertex.x + vertex.width * ((sharing.indexOf(route) + 1) / (sharing.length + 1) - 0.5)
        );
    };
    const points = [
        [port(0, 1), top(path[0]) + BOX.height],
        ...path.slice(1, -1).flatMap((bend) => [
            [bend.x, top(bend)],
            [bend.x, top(bend) + BOX.height],
        ]),
        [port(-1, -2), top(path[path.length - 1])],
    ];
    if (back) points.reverse();
    const curves = points.slice(1).map(([x, y], index) => {
        const [fromX, fromY] = points[index];
        return `C${fromX} ${fromY + (y - fromY) * 0.6} ${x} ${y - (y - fromY) * 0.8} ${x} ${y}`;
    });
    return `M${points[0].join(" ")}${curves.join("")}`;
}

/** @param {Viewer} viewer @param {Block} block @param {Vertex} vertex @param {string[]} captions */
function blockBox(viewer, { block, label }, { x, layer, width }, [name, facts]) {
    const { snapshot, trace, selected } = viewer;
    const position = trace.positionOf(label);
    const live =
        selected && liveAt(snapshot.mainRange(trace.family(selected.register)), 4 * position);
    const changed = viewer.changes.positions.some((at) => trace.entries[at].block === block);
    const style = classes(
        "block",
        trace.entries[viewer.cursor].block === block && "focused",
        changed && "changed",
    );
    return svg(
        "g",
        {
            class: style,
            transform: `translate(${x} ${layer * BOX.pitch})`,
            "data-position": position,
        },
        svg("rect", { x: -width / 2, width, height: BOX.height, rx: 8 }),
        svg("text", { y: 15 }, changed && "~ ", name),
        svg("text", { class: "aside", y: 32 }, facts),
        live &&
            viewer.isSelected(live.register, live.def) &&
            svg("circle", {
                class: hueOf(snapshot, live.register, live.def),
                cx: 2 - width / 2,
                cy: 2,
                r: 7,
            }),
    );
}

function arrowHeads() {
    const shape = {
        viewBox: "0 0 10 10",
        refX: 9,
        refY: 5,
        markerWidth: 9,
        markerHeight: 9,
        markerUnits: "userSpaceOnUse",
        orient: "auto",
    };
    return ["forward", "back"].map((id) =>
        svg("marker", { id: `arrow-${id}`, ...shape }, svg("path", { d: "M0 0L10 5L0 10z" })),
    );
}

/** @param {string[]} captions */
function boxWidth([name, facts]) {
    return BOX.cell * (5 + Math.max(1.16 * cellCount(name), 0.9 * cellCount(facts)));
}

/** @param {Viewer} viewer @param {Block[]} shown @param {Map<number, number[]>} predecessors */
function flowPicture(viewer, shown, predecessors) {
    const { snapshot } = viewer;
    /** @type {string[][]} by block */
    const captions = [];
    for (const block of shown) captions[block.block] = captionsOf(viewer, block);
    const successors = new Map(
        shown.map((block) => [block.block, block.successors.filter((id) => captions[id])]),
    );
    const { vertices, routes, layerCount, width } = layOut(
        successors,
        (id) => boxWidth(captions[id]),
        BOX.gap,
    );
    const edges = routes.map((route) => {
        const critical =
            (snapshot.blocks.get(route.from)?.successors.length ?? 0) > 1 &&
            (predecessors.get(route.to)?.length ?? 0) > 1;
        return svg("path", {
            class: classes("route", route.back && "back", critical && "critical"),
            d: routePath(route, routes),
            "data-ends": `${snapshot.blockName(route.from)} ${snapshot.blockName(route.to)}`,
        });
    });
    const boxes = shown.map((block) =>
        blockBox(viewer, block, vertices[block.block], captions[block.block]),
    );
    return {
        shapes: [...arrowHeads(), ...edges, ...boxes],
        across: width + 2 * BOX.margin,
        down: (layerCount - 1) * BOX.pitch + BOX.height + BOX.margin,
    };
}

/** @param {Viewer} viewer @param {number} shownCount */
function flowKey({ snapshot, trace, selected }, shownCount) {
    const { size } = snapshot.blocks;
    return html(
        "p",
        "facts",
        shownCount < size && `${shownCount} of ${size} blocks, around the cursor · `,
        [html("i", "key back"), " closes a cycle ", html("i", "key critical"), " critical"],
        selected && ` · ● ${trace.name(selected.register)} is live in`,
    );
}

/** @param {Viewer} viewer @param {HTMLElement} pane */
export function drawFlow(viewer, pane) {
    /** @type {Map<number, number[]>} */
    const predecessors = new Map();
    for (const { block, successors } of viewer.snapshot.blocks.values())
        for (const id of successors) addToList(predecessors, id, block);
    const shown = blocksShown(viewer, predecessors);
    if (!shown.length) {
        fill(pane, html("p", "empty", "The cursor's block does not exist at this step."));
        return;
    }
    const { shapes, across, down } = flowPicture(viewer, shown, predecessors);
    const frame = html("div", "picture scrolls");
    const { scrollTop = 0, scrollLeft = 0 } = pane.querySelector(".scrolls") ?? {};
    fill(pane, flowKey(viewer, shown.length), frame);
    const natural = textSize() / BOX.text;
    const fitting = 0.98 * Math.min(frame.clientWidth / across, frame.clientHeight / down);
    const scale = clamp(fitting, 0.7 * natural, 1.3 * natural);
    const viewBox = `${-BOX.margin} ${-BOX.margin / 2} ${across} ${down}`;
    fill(frame, svg("svg", { viewBox, width: across * scale, height: down * scale }, shapes));
    frame.scrollTo(scrollLeft, scrollTop);
    reveal(frame, frame.querySelector(".focused"));
}
