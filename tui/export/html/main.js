// The viewer's entry point. html.c joins these files into one module by dropping their imports, so
// a top-level name must be unique among them, and nothing may run until start() is called.
import { readAddress } from "./address.js";
import { byId } from "./elements.js";
import { listen } from "./input.js";
import { buildTimeline } from "./timeline.js";
import { Trace } from "./trace.js";
import { openViewer, trace } from "./viewer.js";
import { buildTabs, drawEverything } from "./views.js";

const FEW_LINES = 22; // so few leave room for larger text

/** @returns {Bookmark[]} */
function readBookmarks() {
    return Array.from(byId("bookmarks").querySelectorAll("li"), (item) => ({
        step: item.value,
        name: item.title,
        note: item.textContent ?? "",
    }));
}

export function start() {
    const [extras, ...lines] = Array.from(byId("data").children, (line) => line.textContent ?? "");
    byId("data").remove();
    openViewer(new Trace(lines, JSON.parse(extras), readBookmarks()), drawEverything);
    byId("loading").remove();
    if (trace.entries.length <= FEW_LINES && innerWidth > innerHeight)
        document.documentElement.style.setProperty("--zoom", "1.2");
    buildTimeline();
    buildTabs();
    listen();
    readAddress();
}
