// The viewer's entry point. html.c joins these files into one module by dropping their imports, so
// a top-level name must be unique among them, and nothing may run until start() is called.
import { readAddress } from "./address.js";
import { unpackContents } from "./contents.js";
import { byId, onPhone } from "./elements.js";
import { listen } from "./input.js";
import { buildTimeline } from "./timeline.js";
import { Trace } from "./trace.js";
import { openViewer, trace } from "./viewer.js";
import { buildTabs, drawEverything } from "./views.js";

const FEW_LINES = 22; // so few leave room for larger text

export async function start() {
    openViewer(new Trace(await unpackContents()), drawEverything);
    byId("loading").remove();
    if (trace.entries.length <= FEW_LINES && !onPhone())
        document.documentElement.style.setProperty("--zoom", "1.2");
    buildTimeline();
    buildTabs();
    listen();
    readAddress(location.href);
}
