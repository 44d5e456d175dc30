#include "engine/passes/lanes/lane_names.h"

#include "engine/ir/explain.h"
#include "engine/target/lanes.h"

const char *lanes_phrase(Function *function, Register reg, Lanes lanes) {
    if (!lanes || !(class_of(function, reg)->lanes & ~lanes) || !explaining(function))
        return lanes ? "all" : "none";
    const char *words = "";
    OWNED Numbers parts = {0};
    list_class_parts(function->target, virtual_of(function, reg)->register_class, &parts);
    vector_each (uint32_t, part, &parts) {
        Lanes inside = function->target->parts.items[*part].lanes;
        if (inside & ~lanes)
            continue;
        words = phrase(function, "{}{}{p}", words, *words ? "+" : "", *part);
        lanes &= ~inside;
    }
    return lanes ? phrase(function, "{}{}{l}", words, *words ? "+" : "", lanes) : words;
}

const char *part_phrase(Function *function, Register reg, uint32_t part) {
    return part ? phrase(function, "{r}.{p}", reg, part) : phrase(function, "{r}", reg);
}

bool explain_untracked(Function *function) {
    if (!function->tracks_lanes)
        explain(function, "nothing", "lanes-untracked",
                "Change nothing: lanes are not tracked here. For machine code, --lanes on tracks "
                "them.");
    return !function->tracks_lanes;
}
