// Second thoughts, once every register has a place. A hint may have been taken, or not yet known,
// when a register had its turn, and a callee-saved register may have been opened for little.
// Moves are tried out, with their gain counted as they go, and undone if there is none.
// The same trials can make room for a register that would otherwise be split or spilled.
#include "engine/alloc/greedy/greedy.h"

#include "engine/ir/explain.h"

enum { MOST_ROUNDS = 2, MOST_DISPLACED = 4, MOST_TO_VACATE = 12, HINTS_TRIED = 2 };
// Limits on the operands of all that make_room() lifts: one long holder may be in the way of many.
enum { LEAST_ROOM_EFFORT = 100000, ROOM_EFFORT_PER_ENTRY = 16 };

// A callee-saved register is pushed and popped once for each call of the function.
#define SAVE_COST 2.0
#define LEAST_GAIN 1e-6

typedef struct Reassignment {
    Register reg, from;
} Reassignment;

// A holder's hints are kept, since one with many partners, such as a wide PHI's register, is in the
// way of each of them.
typedef struct KnownHints {
    Hints hints;
    uint32_t as_of; // 1 + how many trials had been kept when they were found
} KnownHints;

typedef struct Trial {
    Allocation *allocation;
    Function *function;
    Interference *interference;
    Hints hints; // of the register in hand
    Conflicts conflicts;
    VECTOR(Reassignment) moves;
    double gain;
    Register barred; // nothing may move here
    uint32_t kept;
    uint64_t effort;          // the operands of all that were lifted
    VECTOR(KnownHints) known; // by virtual index
} Trial;

static Trial trial_begin(const Greedy *greedy) {
    return (Trial){.allocation = greedy->allocation,
                   .function = greedy->function,
                   .interference = greedy->interference};
}

static void trial_free(Trial *trial) {
    vector_each (KnownHints, known, &trial->known)
        vector_free(&known->hints);
    vector_free(&trial->known, &trial->moves, &trial->hints, &trial->conflicts);
}

static double hinted(const Hints *hints, Register physical) {
    vector_each (const Hint, hint, hints)
        if (hint->physical == physical)
            return hint->weight;
    return 0;
}

// What it is worth to have the register there, as things stand with nothing assigned to it.
static double worth(const Trial *trial, Register physical) {
    bool opens =
        is_callee_saved(trial->function, physical) && is_untouched(trial->interference, physical);
    return hinted(&trial->hints, physical) - opens * SAVE_COST;
}

static void lift(Trial *trial, Register reg) {
    Register from = assigned_to(trial->function, reg);
    vector_push(&trial->moves, (Reassignment){reg, from});
    trial->effort += register_operand_count(trial->function, reg);
    unassign_register(trial->interference, reg);
    find_hints(trial->allocation, reg, &trial->hints);
    trial->gain -= worth(trial, from);
}

// The hints in hand must be the register's.
static void seat_as_hinted(Trial *trial, Register reg, Register physical) {
    trial->gain += worth(trial, physical);
    vector_push(&trial->moves, (Reassignment){reg, 0});
    assign_register(trial->interference, reg, physical);
}

static void undo(Trial *trial, uint32_t kept, double gain) {
    while (trial->moves.count > kept) {
        Reassignment move = vector_pop(&trial->moves);
        if (move.from)
            assign_register(trial->interference, move.reg, move.from);
        else
            unassign_register(trial->interference, move.reg);
    }
    trial->gain = gain;
}

static bool is_barred(const Trial *trial, Register physical) {
    return trial->barred && target_overlap(trial->function->target, physical, trial->barred);
}

static bool seat_anywhere(Trial *trial, Register reg) {
    const Hints *hints = &trial->hints;
    Register best = 0;
    find_hints(trial->allocation, reg, &trial->hints);
    double most = 0;
    each_item (uint32_t, physical, register_order(trial->allocation, reg)) {
        if (best && most >= 0 && (!hints->count || most >= hints->items[0].weight))
            break;
        double value = worth(trial, physical);
        if ((!best || value > most) && is_free_for(trial->interference, reg, physical) &&
            !is_barred(trial, physical)) {
            best = physical;
            most = value;
        }
    }
    if (best)
        seat_as_hinted(trial, reg, best);
    return best;
}

// Whether the holder might fit anywhere else, once it is out of `taken`.
static bool has_way_out(Trial *trial, Register holder, Register taken) {
    Interference *interference = trial->interference;
    Register own = assigned_to(trial->function, holder);
    each_item (uint32_t, other, register_order(trial->allocation, holder))
        if (other != own && (is_free_for(interference, holder, other)
                                 ? !is_barred(trial, other)
                                 : own != taken && share_family(interference, other, own) &&
                                       !share_family(interference, other, taken)))
            return true;
    return false;
}

// Puts a lifted register in `physical`, and the few that were there wherever they fit.
static bool seat_by_displacing(Trial *trial, Register reg, Register physical) {
    Conflicts *conflicts = &trial->conflicts;
    uint32_t kept = trial->moves.count;
    double gain = trial->gain;
    if (find_holders(trial->interference, reg, physical, MOST_DISPLACED, conflicts) == BLOCKED)
        return false;
    vector_each (Conflict, conflict, conflicts)
        if (!has_way_out(trial, conflict->holder, physical))
            return false;
    vector_each (Conflict, conflict, conflicts)
        lift(trial, conflict->holder);
    find_hints(trial->allocation, reg, &trial->hints);
    seat_as_hinted(trial, reg, physical);
    vector_each (Conflict, conflict, conflicts) {
        if (!seat_anywhere(trial, conflict->holder)) {
            undo(trial, kept, gain);
            return false;
        }
    }
    return true;
}

static void explain_moves(const Trial *trial) {
    Function *function = trial->function;
    explain_heading(function, "register\twas in\tis in");
    vector_each (Reassignment, move, &trial->moves) {
        explain_about_register(function, move->reg);
        if (move->from && move->from != assigned_to(function, move->reg))
            explain_row(function, "{r}\t{r}\t{r}", move->reg, move->from,
                        assigned_to(function, move->reg));
    }
}

// Keeps the moves, and lists them in the open step, if they gain something.
static bool settle(Trial *trial, bool complete) {
    if (!complete || trial->gain < LEAST_GAIN) {
        undo(trial, 0, 0);
        return false;
    }
    explain_moves(trial);
    trial->moves.count = 0;
    trial->kept++;
    return true;
}

// A sentence, after a space, on those that the trial has moved only because they were in the way.
// `chief` is the register that it was for, or 0.
static const char *name_displaced(const Trial *trial, Register chief) {
    Function *function = trial->function;
    if (!explaining(function) || trial->gain < LEAST_GAIN)
        return "";
    WordList displaced = {.most = UINT32_MAX};
    OWNED Numbers seen = {0};
    vector_each (const Reassignment, move, &trial->moves) {
        Register now = assigned_to(function, move->reg);
        if (numbers_contain(&seen, move->reg))
            continue;
        vector_push(&seen, move->reg);
        if (move->reg != chief && now && now != move->from && !is_barred(trial, move->from))
            list_add(function, &displaced, "{r} from {r} to {r}", move->reg, move->from, now);
    }
    return displaced.count
               ? phrase(function, " To make room, move {}.", list_phrase(function, &displaced))
               : "";
}

// NULL unless `conflicts` has one holder, in that very register.
static const Hints *only_holders_hints(Trial *trial, Register physical) {
    Register holder = trial->conflicts.count == 1 ? trial->conflicts.items[0].holder : 0;
    if (!holder || assigned_to(trial->function, holder) != physical)
        return NULL;
    vector_extend(&trial->known, virtual_index(holder) + 1);
    KnownHints *known = &trial->known.items[virtual_index(holder)];
    if (known->as_of != trial->kept + 1)
        find_hints(trial->allocation, holder, &known->hints);
    known->as_of = trial->kept + 1;
    return &known->hints;
}

// Whether displacing the holder could gain anything for the lifted register. This never says less
// than the trial would find, and does not move the holder to say it.
static bool may_gain(Trial *trial, Register reg, Register physical, const Hints *hints) {
    Register holder = trial->conflicts.items[0].holder;
    Placement *placement = &virtual_of(trial->function, holder)->placement;
    placement->assigned = 0;
    find_hints(trial->allocation, reg, &trial->hints);
    placement->assigned = physical;
    double gain = trial->gain + hinted(&trial->hints, physical) - hinted(hints, physical);
    each_item (uint32_t, other, register_order(trial->allocation, holder))
        if (gain + hinted(hints, other) > LEAST_GAIN / 2 &&
            is_free_for(trial->interference, holder, other))
            return true;
    return false;
}

static bool try_hints(Trial *trial, Register reg) {
    Function *function = trial->function;
    Hint better[HINTS_TRIED];
    uint32_t count = 0;
    find_hints(trial->allocation, reg, &trial->hints);
    for (; count < MINIMUM(trial->hints.count, HINTS_TRIED) &&
           trial->hints.items[count].physical != assigned_to(function, reg);
         count++)
        better[count] = trial->hints.items[count];
    for (uint32_t index = 0; index < count; index++) {
        Hint hint = better[index];
        if (find_holders(trial->interference, reg, hint.physical, MOST_DISPLACED,
                         &trial->conflicts) == BLOCKED)
            continue;
        const Hints *of_holder = only_holders_hints(trial, hint.physical);
        trial->gain = 0;
        lift(trial, reg);
        bool complete = (!of_holder || may_gain(trial, reg, hint.physical, of_holder)) &&
                        seat_by_displacing(trial, reg, hint.physical);
        const char *displaced = name_displaced(trial, reg);
        if (!settle(trial, complete))
            continue;
        explain(function, STEP_REASSIGN, "better-hint",
                "Move {r} to {r}, so that a copy with {r} can go.{} In all that saves {} "
                "instructions per run.",
                reg, hint.physical, hint.partner, displaced, trial->gain);
        return true;
    }
    return false;
}

static bool move_out(Trial *trial, Register reg) {
    if (seat_anywhere(trial, reg))
        return true;
    each_item (uint32_t, physical, register_order(trial->allocation, reg))
        if (!is_barred(trial, physical) && seat_by_displacing(trial, reg, physical))
            return true;
    return false;
}

static bool try_vacating(Trial *trial, Register saved) {
    Function *function = trial->function;
    OWNED Numbers holders = {0};
    bool complete =
        list_holders(trial->interference, saved, MOST_TO_VACATE, &holders) && holders.count;
    trial->gain = 0;
    trial->barred = saved;
    for (uint32_t index = 0; complete && index < holders.count; index++) {
        lift(trial, holders.items[index]);
        complete = move_out(trial, holders.items[index]);
    }
    const char *displaced = name_displaced(trial, 0);
    trial->barred = 0;
    if (!settle(trial, complete))
        return false;
    explain(
        function, STEP_REASSIGN, "saves-callee-saved",
        "Move everything out of {r}, so that the function need not save and restore it.{} In all "
        "that saves {} instructions per run.",
        saved, displaced, trial->gain);
    return true;
}

bool make_room(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    if (greedy->room_effort >
        LEAST_ROOM_EFFORT + (uint64_t)ROOM_EFFORT_PER_ENTRY * function->entries.count)
        return false;
    Trial trial = trial_begin(greedy);
    Register found = 0;
    each_item (uint32_t, physical, register_order(greedy->allocation, reg)) {
        // It must cost no copies and open no callee-saved register, unless it gains as much.
        if (seat_by_displacing(&trial, reg, physical) && trial.gain > -LEAST_GAIN) {
            found = physical;
            break;
        }
        undo(&trial, 0, 0);
    }
    if (found) {
        vector_each (Reassignment, move, &trial.moves)
            info_of(greedy, move->reg)->in_hint = false;
        explain_queue(greedy);
        explain_about_register(function, reg);
        explain_moves(&trial);
        explain(function, STEP_REASSIGN, "makes-room",
                "Assign {r} to {r}, and move what was in its way to registers that are free, so "
                "that it need not be split or spilled.",
                reg, found);
    }
    greedy->room_effort += trial.effort;
    trial_free(&trial);
    return found;
}

void reassign(Greedy *greedy) {
    Function *function = greedy->function;
    Trial trial = trial_begin(greedy);
    OWNED Bits saved = {0};
    // From this index on, each has been tried since the last move, and would fail as it did then.
    uint32_t settled = function->virtuals.count;
    for (uint32_t round = 0; settled && round < MOST_ROUNDS; round++) {
        uint32_t end = settled;
        settled = 0;
        each_virtual (reg, function) {
            if (!settled && virtual_index(reg) >= end)
                break;
            if (!assigned_to(function, reg) || is_pinned(trial.interference, reg) ||
                !keep_going(function, "allocate", virtual_index(reg), function->virtuals.count))
                continue;
            if (try_hints(&trial, reg))
                settled = virtual_index(reg) + 1;
            if (!round && is_callee_saved(function, assigned_to(function, reg)))
                bits_add(&saved, assigned_to(function, reg));
        }
        bits_each (physical, &saved)
            if (!round && try_vacating(&trial, physical))
                settled = function->virtuals.count;
    }
    trial_free(&trial);
}
