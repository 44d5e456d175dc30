// The address's fragment holds where the reader is: #step=34&view=graph&select=%251&value=2
import { snapshot, trace, viewer } from "./viewer.js";
import { offeredViews } from "./views.js";

// Browsers limit how often the address may change, which a held key would exceed.
const QUIET_MILLISECONDS = 200;
let addressTimer = 0;

/** What it cannot use, it ignores. */
export function readAddress() {
    clearTimeout(addressTimer);
    const fields = new URLSearchParams(location.hash.slice(1).replace(/^\d+$/, "step=$&"));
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
    if (def >= 0) viewer.showPosition(def >> 2);
}

export function writeAddress() {
    const { step, view, selected } = viewer;
    const fields = new URLSearchParams({ step: String(step) });
    if (view !== "code") fields.set("view", view);
    if (selected) {
        const value = snapshot.mainRange(selected.register).values.get(selected.def);
        fields.set("select", trace.name(selected.register));
        if (value !== undefined) fields.set("value", String(value));
    }
    clearTimeout(addressTimer);
    addressTimer = setTimeout(
        () => history.replaceState(null, "", `#${fields}`),
        QUIET_MILLISECONDS,
    );
}
