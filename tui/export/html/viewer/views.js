// The table of views, and the drawing of the whole page.
import { writeAddress } from "./address.js";
import { byId, fill, html, reveal } from "./elements.js";
import { drawFlow } from "./flow.js";
import { drawGraph } from "./graph.js";
import { drawListing } from "./listing.js";
import { drawPhis } from "./phis.js";
import { nextQuestion } from "./quiz.js";
import { drawReason } from "./reason.js";
import { drawReport } from "./reports.js";
import { drawSource } from "./source.js";
import { drawBookmarks, drawSteps } from "./steps.js";
import { drawTimeline } from "./timeline.js";
import { drawValues } from "./values.js";
import { trace, viewer } from "./viewer.js";

/** @param {string} name @param {string} title */
function reportView(name, title) {
    return {
        name,
        title,
        draw: drawReport,
        wide: true,
        offered: () => trace.contents.has(`report-${name}`),
    };
}

/**
 * A wide one never has the code beside it.
 * @type {{name: string, title: string, draw: (pane: HTMLElement) => void, wide?: boolean,
 *     offered?: () => unknown}[]}
 */
const VIEWS = [
    { name: "code", title: "Code", draw: fill },
    reportView("compare", "Answer"),
    {
        name: "source",
        title: "Source",
        draw: drawSource,
        wide: true,
        offered: () => trace.contents.has("sources"),
    },
    reportView("spills", "Spills"),
    reportView("asm", "Assembly"),
    { name: "values", title: "Values", draw: drawValues },
    { name: "phis", title: "PHIs", draw: drawPhis },
    { name: "graph", title: "Interference", draw: drawGraph },
    { name: "cfg", title: "Control flow", draw: drawFlow },
    { name: "steps", title: "Steps", draw: drawSteps },
    {
        name: "bookmarks",
        title: "Bookmarks",
        draw: drawBookmarks,
        offered: () => trace.page.bookmarks.length,
    },
];

export function offeredViews() {
    return VIEWS.filter(({ offered }) => !offered || offered());
}

export function buildTabs() {
    const tabs = offeredViews().map(({ name, title }, index) =>
        html("button", { "data-view": name, title: index < 9 && `Key ${index + 1}` }, title),
    );
    fill(byId("tabs"), tabs);
}

export function drawEverything() {
    const { shownView, question } = viewer;
    const stage = byId("stage");
    if (stage.dataset.shown !== shownView) fill(byId("view"));
    stage.dataset.shown = shownView;
    const view = VIEWS.find(({ name }) => name === shownView);
    stage.classList.toggle("wide", Boolean(view?.wide));
    stage.classList.toggle("beside", viewer.codeBeside && !view?.wide);
    stage.classList.toggle("no-intervals", Boolean(question?.hides_intervals));
    byId("quiz").hidden = !question && !nextQuestion();
    byId("full-text").ariaPressed = String(viewer.fullText);
    byId("code-beside").ariaPressed = String(viewer.codeBeside);
    offeredViews().forEach(({ name }, index) => {
        byId("tabs").children[index].ariaPressed = String(name === shownView);
    });
    if (viewer.following) reveal(byId("tabs"), byId("tabs").querySelector("[aria-pressed=true]"));
    drawTimeline();
    drawListing();
    view?.draw(byId("view"));
    drawReason();
    viewer.following = false;
    writeAddress();
}
