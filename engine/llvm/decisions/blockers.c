// What stood between a register and each one that it tried. LLVM tells at most what kind of thing
// it met. Which call or which holder that was is derived here, from the intervals and the
// assignments of that moment.
#include "engine/llvm/decisions/recorder.h"

#include "engine/ir/edit.h"

#include <string.h>

enum { MOST_NAMED = 3 };

Register physical_called(Function *function, const char *name) {
    return name && *name == '$' && name[1]
               ? target_register(function->target, name + 1, strlen(name + 1))
               : 0;
}

// With no description only a tuple's name tells, as $vgpr0_vgpr1 does.
static bool physical_overlap(const Function *function, Register one, Register other) {
    if (target_overlap(function->target, one, other))
        return true;
    if (physical_of(function, one)->known && physical_of(function, other)->known)
        return false;
    for (const char *left = physical_of(function, one)->name; *left; left += *left == '_') {
        size_t length = strcspn(left, "_");
        for (const char *right = physical_of(function, other)->name; *right;
             right += strcspn(right, "_"), right += *right == '_')
            if (!strncmp(left, right, length) && (!right[length] || right[length] == '_'))
                return true;
        left += length;
    }
    return false;
}

void blockers_begin(DecisionRecorder *recorder) {
    each_entry (entry, recorder->function)
        if (instruction_mask(recorder->function, entry))
            vector_push(&recorder->calls, entry);
}

void blockers_end(DecisionRecorder *recorder) {
    vector_each (Holdings, holdings, &recorder->holdings)
        vector_free(holdings);
    vector_free(&recorder->holdings, &recorder->held, &recorder->calls);
}

// Holdings

static uint32_t first_ending_after(const Function *function, const Holdings *holdings, Slot slot) {
    uint32_t low = 0;
    bisect(low, holdings->count, !slot_before(function, slot, holdings->items[low].end));
    return low;
}

void hold_register(DecisionRecorder *recorder, Register reg, Register physical) {
    Function *function = recorder->function;
    edit_placement(function, reg)->assigned = physical;
    if (!explaining(function))
        return;
    vector_extend(&recorder->holdings, physical + 1);
    Holdings *holdings = &recorder->holdings.items[physical];
    if (!numbers_contain(&recorder->held, physical))
        vector_push(&recorder->held, physical);
    vector_each (const Segment, segment, &interval_of(function, reg)->main.segments) {
        uint32_t place = first_ending_after(function, holdings, segment->start);
        vector_insert(holdings, place, ((HeldSegment){segment->start, segment->end, reg}));
    }
}

void release_register(DecisionRecorder *recorder, Register reg) {
    Placement *placement = edit_placement(recorder->function, reg);
    if (placement->assigned < recorder->holdings.count) {
        Holdings *holdings = &recorder->holdings.items[placement->assigned];
        uint32_t kept = 0;
        vector_each (const HeldSegment, segment, holdings)
            if (segment->holder != reg)
                holdings->items[kept++] = *segment;
        holdings->count = kept;
    }
    placement->assigned = 0;
}

static void add_holders(const Function *function, const Holdings *holdings, const Range *range,
                        Numbers *holders) {
    vector_each (const Segment, segment, &range->segments)
        for (uint32_t place = first_ending_after(function, holdings, segment->start);
             place < holdings->count &&
             slot_before(function, holdings->items[place].start, segment->end);
             place++) {
            if (holders->count > MOST_ROWS)
                return;
            if (!numbers_contain(holders, holdings->items[place].holder))
                vector_push(holders, holdings->items[place].holder);
        }
}

static float weight_now(const Function *function, Register reg) {
    return virtual_of(function, reg)->placement.weight;
}

// The heaviest comes first, since it is the one to beat.
static void find_holders_of(const DecisionRecorder *recorder, const Range *range, Register physical,
                            Numbers *holders) {
    const Function *function = recorder->function;
    vector_each (Register, held, &recorder->held)
        if (physical_overlap(function, *held, physical))
            add_holders(function, &recorder->holdings.items[*held], range, holders);
    vector_each (Register, holder, holders) {
        Register first = holders->items[0];
        if (weight_now(function, *holder) > weight_now(function, first)) {
            holders->items[0] = *holder;
            *holder = first;
        }
    }
}

// Calls

static void find_calls_crossed(const DecisionRecorder *recorder, const Range *range,
                               Instructions *crossed) {
    const Function *function = recorder->function;
    const Instructions *calls = &recorder->calls;
    vector_each (const Segment, segment, &range->segments) {
        uint32_t low = 0;
        bisect(low, calls->count,
               !slot_before(function, segment->start, slot_at(calls->items[low], SLOT_REGISTER)));
        for (; low < calls->count &&
               slot_before(function, slot_at(calls->items[low], SLOT_REGISTER), segment->end);
             low++)
            if (!calls->items[low]->removed)
                vector_push(crossed, calls->items[low]);
    }
}

// Where a mask is known only in part, the first call that may destroy the register.
static const Instruction *destroying_call(const Function *function, const Instructions *calls,
                                          Register physical) {
    vector_each (Instruction *, call, calls) {
        const Mask *mask = instruction_mask(function, *call);
        if (mask && !bits_has(&mask->preserved, physical))
            return *call;
    }
    return NULL;
}

static const char *name_call(Function *function, const Instruction *call) {
    each_operand (operand, call)
        if (operand->kind == OPERAND_TEXT && strpbrk(operand->text, "@&"))
            return phrase(function, "the call to {} at {i}", strpbrk(operand->text, "@&") + 1,
                          call);
    return phrase(function, "the call at {i}", call);
}

void explain_calls_crossed(DecisionRecorder *recorder, Register reg) {
    Function *function = recorder->function;
    OWNED Instructions calls = {0};
    WordList names = {.most = MOST_NAMED};
    find_calls_crossed(recorder, &interval_of(function, reg)->main, &calls);
    each_item (Instruction *, call, &calls) {
        list_add(function, &names, "{}", name_call(function, call));
        if (names.count <= names.most)
            explain_about(function, call);
    }
    if (calls.count)
        explain_note(function, "Derived: {r} is live across {}.", reg,
                     list_phrase(function, &names));
}

// The table

typedef struct AttemptRow {
    Obstacle obstacle;
    const Instruction *call;
    Numbers candidates, holders;
} AttemptRow;

static bool same_answer(const AttemptRow *one, const AttemptRow *other) {
    return one->obstacle == other->obstacle && one->call == other->call &&
           one->holders.count == other->holders.count &&
           (!one->holders.count || !memcmp(one->holders.items, other->holders.items,
                                           one->holders.count * sizeof(Register)));
}

static void explain_attempt_row(Function *function, AttemptRow *row) {
    static const char *const seen[] = {"free", "held", "used by the code", "destroyed by a call",
                                       "-"};
    OWNED Text names = {0}, derived = {0};
    uint32_t count = row->candidates.count;
    for (uint32_t index = 0; index < (count > MOST_NAMED ? 1 : count); index++)
        describe(&names, function, "{}{r}", index ? " " : "", row->candidates.items[index]);
    if (count > MOST_NAMED)
        text_format(&names, " and %u more", count - 1);
    for (uint32_t index = 0; index < MINIMUM(row->holders.count, MOST_NAMED); index++)
        describe(&derived, function, "{}{r} ({})", index ? ", " : "", row->holders.items[index],
                 weight_now(function, row->holders.items[index]));
    text_add(&derived, row->holders.count > MOST_NAMED ? ", ..." : "");
    text_add(&derived, row->call ? name_call(function, row->call) : "");
    explain_row(function, "{}\t{}\t{}", names.bytes, seen[row->obstacle], text_string(&derived));
    double weight = row->holders.count ? weight_now(function, row->holders.items[0]) : 0;
    row->holders.count = MINIMUM(row->holders.count, MOST_NAMED);
    if (row->obstacle == OBSTACLE_CALL || row->call)
        vector_push(&row->holders, 0);
    else if (row->obstacle == OBSTACLE_FIXED)
        vector_push(&row->holders, row->candidates.items[0]);
    if (row->holders.count || row->obstacle == OBSTACLE_NONE)
        explain_blocked(function, row->candidates, row->holders, weight);
}

static void count_attempt(const DecisionRecorder *recorder, const AttemptRow *row,
                          Blockage *blockage) {
    const Function *function = recorder->function;
    blockage->tried++;
    blockage->by_call += row->obstacle == OBSTACLE_CALL || row->call;
    blockage->by_code += row->obstacle == OBSTACLE_FIXED;
    blockage->by_holders += row->obstacle == OBSTACLE_VIRTUAL || row->holders.count;
    blockage->by_heavier += row->holders.count && weight_now(function, row->holders.items[0]) >=
                                                      weight_now(function, recorder->current);
}

// Neighbours with the same answer, as after a call, share a row.
Blockage explain_attempts(DecisionRecorder *recorder) {
    Function *function = recorder->function;
    Blockage blockage = {0};
    const Range *range = &interval_of(function, recorder->current)->main;
    OWNED Instructions calls = {0};
    AttemptRow open = {0}, row = {0};
    find_calls_crossed(recorder, range, &calls);
    for (const AllocatorEvent *event = recorder->turn; event < recorder->turn_end; event++) {
        Register physical =
            event->kind == ALLOCATOR_TRY ? physical_called(function, event->other) : 0;
        if (!physical)
            continue;
        if (!blockage.tried && event->obstacle == OBSTACLE_NONE)
            break;
        if (!blockage.tried)
            explain_heading(function, "register\tLLVM found it\tderived: by (weight)");
        bool unseen = (row.obstacle = event->obstacle) == OBSTACLE_UNSEEN;
        row.call = unseen || row.obstacle == OBSTACLE_CALL
                       ? destroying_call(function, &calls, physical)
                       : NULL;
        row.holders.count = 0;
        if ((unseen && !row.call) || row.obstacle == OBSTACLE_VIRTUAL)
            find_holders_of(recorder, range, physical, &row.holders);
        count_attempt(recorder, &row, &blockage);
        if (!open.candidates.count || !same_answer(&open, &row)) {
            if (open.candidates.count)
                explain_attempt_row(function, &open);
            AttemptRow closed = open;
            open = row;
            row = closed;
            open.candidates.count = 0;
        }
        vector_push(&open.candidates, physical);
    }
    if (open.candidates.count)
        explain_attempt_row(function, &open);
    vector_free(&open.candidates, &open.holders, &row.candidates, &row.holders);
    return blockage;
}
