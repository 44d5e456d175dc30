// The interference graph, over the lists of its nodes.
import { addToList, fill, html, shorten } from "./elements.js";
import { drawPicture, numbersOf, pictureAt } from "./pictures.js";
import { unsigned } from "./snapshot.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { registerName } from "./words.js";

const MOST_NAMES_LISTED = 40;
const LONGEST_LABEL = 9;
const WORKLIST_ORDER = ["simplify", "freeze", "spill", "queue", "stack"];

/**
 * A merged node goes by the name that the picture gives it, such as a&b.
 * @param {Element[]} shapes
 * @param {number} id
 */
function nodeName(shapes, id) {
    const node = shapes.find((shape) => numbersOf(shape, "register").includes(id));
    const name = node?.querySelector("title")?.textContent ?? "";
    return [registerName(id), `${name.slice(trace.name(id).length)} `];
}

/** @param {Element[]} shapes @param {string} title @param {number[]} registers */
function nameList(shapes, title, registers) {
    const names = registers.slice(0, MOST_NAMES_LISTED).flatMap((id) => nodeName(shapes, id));
    const more = registers.length - MOST_NAMES_LISTED;
    return [
        html("dt", "", title),
        html("dd", "", names, more > 0 && `and ${more} more`, !names.length && "none"),
    ];
}

/**
 * Each in the order that it will be taken from.
 * @param {Element[]} shapes
 */
function worklists(shapes) {
    /** @type {Map<string, Virtual[]>} */
    const lists = new Map(WORKLIST_ORDER.map((name) => [name, []]));
    for (const row of snapshot.virtuals.values())
        if (row.worklist) addToList(lists, row.worklist, row);
    return [...lists].flatMap(([name, rows]) => {
        rows.sort(
            (left, right) =>
                Number(unsigned(right.priority) - unsigned(left.priority)) ||
                left.register - right.register,
        );
        const registers = rows.map(({ register }) => register);
        return rows.length ? nameList(shapes, name, registers) : [];
    });
}

/**
 * Lights the node and its edges, and lists the neighbours that are drawn.
 * @param {Element[]} shapes
 * @param {number} node
 */
function lightNode(shapes, node) {
    const lit = shapes.filter((shape) =>
        [...numbersOf(shape, "register"), ...numbersOf(shape, "ends")].includes(node),
    );
    for (const shape of lit) shape.classList.add("lit");
    const neighbours = lit
        .filter((shape) => shape.querySelector(".line:not(.dashed, .faded), .box.solid"))
        .flatMap((shape) => numbersOf(shape, "ends").filter((id) => id !== node));
    const title = `${shorten(trace.name(node), LONGEST_LABEL)} meets here`;
    return neighbours.length ? nameList(shapes, title, [...new Set(neighbours)]) : [];
}

/** @param {HTMLElement} pane */
export function drawGraph(pane) {
    const { shapes, stale } = pictureAt("graph", viewer.step);
    if (!shapes.length) {
        fill(pane, html("p", "empty", stale, "No virtual register is live, so there is no graph."));
        return;
    }
    const neighbours = lightNode(shapes, trace.family(viewer.subjects()[0] ?? 0));
    const key = [stale, html("i", "key"), " interference ", html("i", "key move"), " move"];
    const below = html("dl", "lists", neighbours, worklists(shapes));
    drawPicture(pane, { key, shapes, focus: ".lit[data-register]", below });
}
