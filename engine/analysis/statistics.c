#include "engine/analysis/statistics.h"

#include "engine/analysis/flow.h"
#include "engine/ir/slots.h"

#include <stdio.h>
#include <string.h>

// A spill is a name, at its cost, and a copy is a move whose ends do not share a register.
static Statistics problem_statistics(Function *function) {
    Statistics totals = {.instructions = function_instruction_count(function)};
    each_virtual (reg, function) {
        const VirtualRegister *virtual = virtual_of(function, reg);
        totals.spills += virtual->placement.spilled;
        totals.spill_cost += virtual->placement.spilled ? virtual->cost : 0;
    }
    each_entry (entry, function) {
        Register colour =
            entry->opcode == OP_COPY ? assigned_to(function, entry->operands[0].reg) : 0;
        totals.copies += entry->opcode == OP_COPY &&
                         (!colour || colour != assigned_to(function, entry->operands[1].reg));
    }
    totals.copy_cost = totals.copies;
    return totals;
}

// Not so a label, a CFI_INSTRUCTION, or a line that only tells LLVM what is live.
static bool is_counted(const Function *function, const Instruction *instruction) {
    return is_numbered(instruction) && !has_flag(function, instruction, OPCODE_LABEL) &&
           instruction->opcode != OP_KILL && instruction->opcode != OP_IMPLICIT_DEF;
}

Statistics function_statistics(Function *function) {
    if (function->problem)
        return problem_statistics(function);
    Statistics totals = {0};
    const double *frequencies = block_frequencies(function);
    each_block (block, function) {
        double frequency = frequencies[block->id];
        each_instruction (instruction, block) {
            bool copy = instruction->opcode == OP_COPY || instruction->was_copy;
            bool spill = instruction->role == ROLE_SPILL, reload = instruction->role == ROLE_RELOAD;
            totals.instructions += is_counted(function, instruction);
            totals.phis += is_phi(instruction);
            totals.rematerialised += instruction->role == ROLE_REMATERIALISED;
            totals.copies += copy;
            totals.spills += spill;
            totals.reloads += reload;
            totals.copy_cost += copy * frequency;
            totals.spill_cost += spill * frequency;
            totals.reload_cost += reload * frequency;
        }
    }
    return totals;
}

void known_figures_add(KnownFigures *known, const char *pass, bool observed, bool first) {
    if (!observed) {
        known->spill_code |= !strcmp(pass, "allocate");
        known->rematerialised |= known->spill_code || !strcmp(pass, "coalesce");
        return;
    }
    // A pass that a log has twice is greedy, then greedy.2.
    char name[32];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(pass, "."), pass);
    bool allocates = words_contain("greedy regallocbasic regallocfast", name) ||
                     (strstr(name, "pbqp") && !string_starts_with(name, "before-"));
    bool shows_slots = allocates || !strcmp(name, "virtregrewriter");
    known->begins_allocated |= first && (shows_slots || !strcmp(name, "before-virtregrewriter"));
    known->spill_code |= shows_slots && !known->begins_allocated;
    known->rematerialised |= allocates && !known->begins_allocated;
}

void known_figures_add_unchanged(KnownFigures *known, const char *passes) {
    OWNED Text pass = {0};
    for (const char *at = passes; at && *at; at += pass.length + (at[pass.length] == ' ')) {
        text_truncate(&pass, 0);
        text_add_bytes(&pass, at, strcspn(at, " "));
        known_figures_add(known, text_string(&pass), true, false);
    }
}

KnownFigures known_figures(const Function *function) {
    KnownFigures known = {0};
    if (function->observed)
        known_figures_add(&known, function->observed->first_pass, true, true);
    vector_each (const char *, pass, &function->passes_run)
        known_figures_add(&known, *pass, function->observed, false);
    return known;
}
