#include "engine/passes/lane_names.h"

#include "engine/ir/explain.h"
#include "engine/target/lanes.h"

const char *lanes_phrase(Function *function, Register reg, Lanes lanes) {
    if (!lanes || !(class_of(function, reg)->lanes & ~lanes) || !explaining(function))
        return lanes ? "all" : "none";
    const char *words = "";
    OWNED Numbers subregisters = {0};
    list_class_subregisters(function->target, class_number_of(function, reg), &subregisters);
    vector_each (uint32_t, subregister, &subregisters) {
        Lanes inside = function->target->subregisters.items[*subregister].lanes;
        if (inside & ~lanes)
            continue;
        words = phrase(function, "{}{}{p}", words, *words ? "+" : "", *subregister);
        lanes &= ~inside;
    }
    return lanes ? phrase(function, "{}{}{l}", words, *words ? "+" : "", lanes) : words;
}

const char *subregister_phrase(Function *function, Register reg, uint32_t subregister) {
    return subregister ? phrase(function, "{r}.{p}", reg, subregister)
                       : phrase(function, "{r}", reg);
}

bool explain_untracked(Function *function) {
    if (!function->tracks_lanes)
        explain(function, STEP_NOTHING, "lanes-untracked",
                "Change nothing: lanes are not tracked here. For machine code, --lanes on tracks "
                "them.");
    return !function->tracks_lanes;
}
