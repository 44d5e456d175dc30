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
import { trace, viewer } from "./viewer.js";

/** @type {{name: string, title: string, draw: (pane: HTMLElement) => void}[]} */
const VIEWS = [
    { name: "code", title: "Code", draw: fill },
    { name: "values", title: "Values", draw: drawValues },
    { name: "phis", title: "PHIs", draw: drawPhis },
    { name: "graph", title: "Interference", draw: drawGraph },
    { name: "cfg", title: "Control flow", draw: drawFlow },
    { name: "steps", title: "Steps", draw: drawSteps },
    { name: "bookmarks", title: "Bookmarks", draw: drawBookmarks },
];

export function offeredViews() {
    return VIEWS.filter(({ name }) => name !== "bookmarks" || trace.bookmarks.length);
}

export function buildTabs() {
    const tabs = offeredViews().map(({ name, title }, index) =>
        html("button", { "data-view": name, title: `Key ${index + 1}` }, title),
    );
    fill(byId("tabs"), tabs);
}

export function drawEverything() {
    const stage = byId("stage");
    if (stage.dataset.shown !== viewer.view) fill(byId("view"));
    stage.dataset.shown = viewer.view;
    stage.classList.toggle("beside", viewer.codeBeside);
    byId("full-text").ariaPressed = String(viewer.fullText);
    byId("code-beside").ariaPressed = String(viewer.codeBeside);
    offeredViews().forEach(({ name }, index) => {
        byId("tabs").children[index].ariaPressed = String(name === viewer.view);
    });
    drawTimeline();
    drawListing();
    VIEWS.find(({ name }) => name === viewer.view)?.draw(byId("view"));
    drawReason();
    viewer.following = false;
    writeAddress();
}
