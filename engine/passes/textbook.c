#include "engine/passes/textbook.h"

// Rewritten code names no variable, and so would pass for SSA.
static bool was_allocated(const Function *function) {
    each_virtual (reg, function)
        if (assigned_to(function, reg))
            return true;
    return false;
}

bool not_textbook_ssa(Function *function, Text *reason) {
    if (!function->signature)
        text_add(reason, "it is for .tac and Bril, and this is a compiler's machine code");
    else if (!allocated_already(function, reason) &&
             (was_allocated(function) || needs_ssa(function)))
        text_add(reason, "it needs SSA form, so it must come after ssa and before phi-elim");
    return reason->length;
}
