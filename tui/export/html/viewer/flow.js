// The control-flow graph, with the cursor, the step's changes and the selection marked on it.
import { html, svg } from "./elements.js";
import { drawPicture, numbersOf, pictureAt } from "./pictures.js";
import { liveAt } from "./snapshot.js";
import { snapshot, trace, viewer } from "./viewer.js";
import { hueOf } from "./words.js";

/** @param {Element} shape @param {Set<number>} changed blocks */
function markBlock(shape, changed) {
    const { selected } = viewer;
    const box = shape.querySelector("rect");
    if (!box) return;
    const [position] = numbersOf(shape, "position");
    const { block } = trace.entries[position];
    box.classList.toggle("focused", block === trace.entries[viewer.cursor].block);
    box.classList.toggle("changed", changed.has(block));
    const live =
        selected && liveAt(snapshot.mainRange(trace.family(selected.register)), 4 * position);
    if (!live || !viewer.isSelected(live.register, live.def)) return;
    const corner = {
        cx: box.x.baseVal.value + box.width.baseVal.value - 12,
        cy: box.y.baseVal.value + 10,
        r: 6,
    };
    shape.append(svg("circle", { class: hueOf(live.register, live.def), ...corner }));
}

/** @param {HTMLElement} pane */
export function drawFlow(pane) {
    const { selected } = viewer;
    const { shapes, stale } = pictureAt("cfg", viewer.step);
    const changed = new Set(viewer.changes.positions.map((at) => trace.entries[at].block));
    for (const shape of shapes) markBlock(shape, changed);
    const key = [
        stale,
        ...[html("i", "key back"), " closes a cycle ", html("i", "key critical"), " critical"],
        selected && ` · ● ${trace.name(selected.register)} is live in`,
    ];
    drawPicture(pane, { key, shapes, focus: ".focused" });
}
