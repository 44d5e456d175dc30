// The table of views, and the drawing of the whole page.
import { writeAddress } from "./address.js";
import { byId, fill, html } from "./elements.js";
import { drawFlow } from "./flow.js";
import { drawGraph } from "./graph.js";
import { drawListing } from "./listing.js";
import { drawPhis } from "./phis.js";
import { drawReason } from "./reason.js";
import { drawBookmarks, drawSteps } from "./steps.js";
import { drawTimeline } from "./timeline.js";
import { drawValues } from "./values.js";
/** @import { Viewer } from "./viewer.js" */

/** @type {{name: string, title: string, draw: (viewer: Viewer, pane: HTMLElement) => void}[]} */
const VIEWS = [
    { name: "code", title: "Code", draw: (_, pane) => fill(pane) },
    { name: "values", title: "Values", draw: drawValues },
    { name: "phis", title: "PHIs", draw: drawPhis },
    { name: "graph", title: "Interference", draw: drawGraph },
    { name: "cfg", title: "Control flow", draw: drawFlow },
    { name: "steps", title: "Steps", draw: drawSteps },
    { name: "bookmarks", title: "Bookmarks", draw: drawBookmarks },
];

/** @param {Viewer} viewer */
export function viewsOf({ trace }) {
    return VIEWS.filter(({ name }) => name !== "bookmarks" || trace.bookmarks.length);
}

/** @param {Viewer} viewer */
export function buildTabs(viewer) {
    const tabs = viewsOf(viewer).map(({ name, title }, index) =>
        html("button", { "data-view": name, title: `Key ${index + 1}` }, title),
    );
    fill(byId("tabs"), tabs);
}

/** @param {Viewer} viewer */
export function drawEverything(viewer) {
    const stage = byId("stage");
    if (stage.dataset.shown !== viewer.view) fill(byId("view"));
    stage.dataset.shown = viewer.view;
    stage.classList.toggle("beside", viewer.codeBeside);
    byId("full-text").ariaPressed = String(viewer.fullText);
    byId("code-beside").ariaPressed = String(viewer.codeBeside);
    viewsOf(viewer).forEach(({ name }, index) => {
        byId("tabs").children[index].ariaPressed = String(name === viewer.view);
    });
    drawTimeline(viewer);
    drawListing(viewer);
    VIEWS.find(({ name }) => name === viewer.view)?.draw(viewer, byId("view"));
    drawReason(viewer);
    viewer.following = false;
    writeAddress(viewer);
}
