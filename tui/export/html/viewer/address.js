// The address's fragment holds where the reader is: #step=34&view=graph&select=%251&value=2&line=7
import { snapshot, trace, viewer } from "./viewer.js";
import { offeredViews } from "./views.js";

// Browsers limit how often the address may change, which a held key would exceed.
const QUIET_MILLISECONDS = 200;
let addressTimer = 0;

/** As in the terminal, a wrong answer opens on its fault. @returns {Record<string, string>} */
function openingAddress() {
    const { fault, bare_graph: graph } = trace.page;
    if (!fault) return graph ? { view: "graph" } : {};
    const [register = 0] = trace.step(fault).registers;
    return { step: String(fault), view: graph ? "graph" : "compare", select: trace.name(register) };
}

/** What it cannot use, it ignores. @param {string} address */
export function readAddress(address) {
    clearTimeout(addressTimer);
    const fields = new URLSearchParams(
        new URL(address).hash.slice(1).replace(/^\d+$/, "step=$&") || openingAddress(),
    );
    const step = fields.get("step") ?? "";
    const pass = trace.passes.find(({ name }) => name === step);
    viewer.go(/^\d+$/.test(step) ? Number(step) : (pass?.last_step ?? trace.first));
    viewer.showView(offeredViews().find(({ name }) => name === fields.get("view"))?.name ?? "code");
    const register = trace.registerIds.get(fields.get("select") ?? "");
    const defs =
        register && trace.isVirtual(register)
            ? [...snapshot.mainRange(register).values.keys()]
            : [];
    const def = defs[Number(fields.get("value") ?? -1)] ?? -1;
    viewer.select(register ? { register, def } : undefined);
    const line = fields.get("line") ?? "";
    const chosen = /^\d+$/.test(line) && Number(line) < trace.entries.length - 1;
    viewer.showPosition(chosen ? Number(line) : impliedPosition());
    if (fields.has("why")) viewer.ask();
}

/** Where the cursor goes if the address names no line. */
function impliedPosition() {
    const def = viewer.selected?.def ?? -1;
    return def >= 0 ? def >> 2 : (viewer.focusPosition() ?? 0);
}

function currentAddress() {
    const { step, view, selected, cursor, asked } = viewer;
    const fields = new URLSearchParams({ step: String(step) });
    if (view !== "code") fields.set("view", view);
    if (selected) {
        const value = snapshot.mainRange(selected.register).values.get(selected.def);
        fields.set("select", trace.name(selected.register));
        if (value !== undefined) fields.set("value", String(value));
    }
    if (cursor !== impliedPosition()) fields.set("line", String(cursor));
    if (asked) fields.set("why", "1");
    return `#${fields}`;
}

/** So that Back returns to the place that is left. @param {() => void} move */
export function followLink(move) {
    const left = currentAddress();
    history.replaceState(null, "", left);
    move();
    if (currentAddress() !== left) history.pushState(null, "", currentAddress());
}

export function writeAddress() {
    clearTimeout(addressTimer);
    addressTimer = setTimeout(
        () => history.replaceState(null, "", currentAddress()),
        QUIET_MILLISECONDS,
    );
}
