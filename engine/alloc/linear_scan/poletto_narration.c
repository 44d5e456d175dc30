#include "engine/alloc/linear_scan/poletto.h"

#include "engine/ir/question.h"

#include <math.h>

enum { MOST_ACTIVE_NAMED = 8 };

static void explain_active(const PolettoScan *scan) {
    Function *function = scan->function;
    WordList members = {.most = MOST_ACTIVE_NAMED};
    if (!explaining(function))
        return;
    each_item (Register, active, &scan->active)
        list_add(function, &members, "{r} in {r} until {s}", active, assigned_to(function, active),
                 interval_end(function, active));
    explain_note(function, "Active: {}.", list_phrase(function, &members));
}

void explain_starts(const PolettoScan *scan) {
    Function *function = scan->function;
    explain_heading(function, "interval\tstarts\tends");
    for (uint32_t left = scan->unhandled.count; left && explaining(function); left--) {
        Register reg = scan->unhandled.items[left - 1];
        explain_row(function, "{r}\t{s}\t{s}", reg, interval_start(function, reg),
                    interval_end(function, reg));
    }
    explain(function, STEP_SCAN, scan->number == 1 ? "by-start" : "again",
            "Sort {n interval} by where each starts; of two that start together, the one that is "
            "named first goes first. Holes count as live.",
            scan->unhandled.count);
}

void explain_expiry(const PolettoScan *scan, Register reg, const Numbers *expired) {
    Function *function = scan->function;
    WordList names = {.most = MOST_ACTIVE_NAMED};
    each_item (Register, old, expired) {
        explain_about_register(function, old);
        list_add(function, &names, "{r} frees {r}", old, assigned_to(function, old));
    }
    explain_about(function, slot_entry(function, interval_start(function, reg)));
    explain_active(scan);
    explain(function, STEP_ADVANCE, "expired",
            "Move on to {s}, where {r} starts, and expire what has ended: {}.",
            interval_start(function, reg), reg, list_phrase(function, &names));
}

static const char *reason_taken(const PolettoScan *scan, Register physical) {
    each_item (Register, active, &scan->active)
        if (assigned_to(scan->function, active) == physical)
            return phrase(scan->function, "{r} has it, and is still active", active);
    return "a call, or what was given that register beforehand, is in the way";
}

void ask_for_available(PolettoScan *scan, Register reg, Register chosen) {
    Function *function = scan->function;
    if (!asking(function))
        return;
    ask(function, "It is the turn of {r}. Which register is free, or none?", reg);
    answer_chosen(function, chosen ? "{r}" : "none", chosen);
    if (chosen)
        answer_wrong(function, "none\t{r} is free", chosen);
    each_item (Register, physical, register_order(scan->allocation, reg))
        if (is_available(scan, reg, physical, 0))
            answer_right(function, "{r}\tit is free", physical);
        else
            answer_wrong(function, "{r}\t{}", physical, reason_taken(scan, physical));
}

void explain_taken(const PolettoScan *scan, Register reg, bool overridden) {
    explain_active(scan);
    explain(scan->function, STEP_ASSIGN, overridden ? "override" : "first-free",
            overridden ? "Override: assign {r} to {r}, which is free, as you asked."
                       : "Assign {r} to {r}, the first register that is free.",
            reg, assigned_to(scan->function, reg));
}

void explain_all_active(const PolettoScan *scan, Register reg) {
    explain_active(scan);
    explain(scan->function, STEP_NONE_FREE, "all-taken",
            "No register is free for {r}, so it or an active interval must be spilled.", reg);
}

static void explain_end(PolettoScan *scan, Register other, Register reg, Register last) {
    Function *function = scan->function;
    Slot end = interval_end(function, other);
    const char *obstacle = can_give_way(scan, other, reg) ? NULL
                           : isinf(weight_of(function, other))
                               ? "spilling it would free nothing"
                               : phrase(function, "{r} could not have its register", reg);
    explain_row(function, "{r}\t{s}{}{}", other, end, obstacle ? ": " : "",
                obstacle ? obstacle : "");
    if (obstacle)
        answer_wrong(function, "{r}\t{}", other, obstacle);
    else if (end == interval_end(function, last))
        answer_right(function, "{r}\tit ends at {s}, and none that could give way ends later",
                     other, end);
    else
        answer_wrong(function, "{r}\tit ends at {s}, before {r} does", other, end, last);
}

void explain_ends(PolettoScan *scan, Register reg, Register last) {
    Function *function = scan->function;
    if (!explaining(function))
        return;
    WordList barred = {.most = UINT32_MAX};
    for (uint32_t place = 0; asking(function) && place <= scan->active.count; place++) {
        Register other = place < scan->active.count ? scan->active.items[place] : reg;
        if (!can_give_way(scan, other, reg))
            list_add(function, &barred, "{r}", other);
    }
    ask(function, "Of {r} and the active intervals, which ends last?{}", reg,
        barred.count ? phrase(function, " Leave out {}, whose spilling would make no room.",
                              list_phrase(function, &barred))
                     : "");
    answer_chosen(function, "{r}", last);
    explain_heading(function, "interval\tends");
    explain_end(scan, reg, reg, last);
    for (uint32_t left = scan->active.count, row = 0;
         left && (row++ < MOST_ROWS || asking(function)); left--)
        explain_end(scan, scan->active.items[left - 1], reg, last);
    explain_note(function, "Of two that end together, the one whose turn came later is spilled.");
}

void explain_last_spilled(const PolettoScan *scan, Register reg, Register last) {
    Function *function = scan->function;
    explain_active(scan);
    if (last == reg) {
        explain(
            function, STEP_SPILL, "ends-last",
            "Spill {r}: it ends at {s}, and no active interval that could make room ends later.",
            reg, interval_end(function, reg));
        return;
    }
    explain_decision(function, last, DECISION_EVICTED, reg);
    explain(function, STEP_EVICT, "ends-last",
            "Give {r} {r} and spill {r}: that ends last, at {s}, and {r} ends at {s}.", reg,
            assigned_to(function, reg), last, interval_end(function, last), reg,
            interval_end(function, reg));
}

void explain_poletto_end(const PolettoScan *scan, bool again) {
    explain(scan->function, STEP_SCAN_END, scan->spilled.count ? "spills" : "no-spills",
            again ? "The scan is over, with {n interval} to spill. Spill code needs registers too, "
                    "so all are given back, and a new scan will start."
                  : "The scan is over, with {n interval} to spill.",
            scan->spilled.count);
}
