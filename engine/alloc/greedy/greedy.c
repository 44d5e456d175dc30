// The greedy allocator. Registers wait in a queue, long ones first, since short ones can fill the
// gaps. Each tries, in order:
//
//  1. a free physical register, hints first;
//  2. evicting lighter registers from one, which go back in the queue;
//  3. waiting until all the others have had their turn, so that it can see what room is left;
//  4. splitting into pieces that fit that room, which join the queue;
//  5. the stack, which leaves only tiny temporaries that can evict anything.
//
// So length decides who goes first, but weight decides who stays.
#include "engine/alloc/greedy/greedy.h"

#include "engine/alloc/allocators.h"
#include "engine/alloc/overridden.h"
#include "engine/alloc/spiller.h"
#include "engine/base/heap.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"

#include <math.h>
#include <string.h>

enum { QUEUE_SHOWN = 5, INDEX_BITS = 28, ORDER_BITS = 26 };

static const char *const stage_names[] = {"assign", "split", "local", "spill", "done"};

Standing *standing_of(Greedy *greedy, Register reg) {
    vector_extend(&greedy->standings, virtual_index(reg) + 1);
    return &greedy->standings.items[virtual_index(reg)];
}

static Register queued_register(uint64_t priority) {
    return (Register)(~priority & ((1U << INDEX_BITS) - 1)) | VIRTUAL_BIT;
}

static bool is_copied_with_physical(Function *function, Register reg) {
    const Instructions *use_list = register_uses(function, reg);
    vector_each (Instruction *, user, use_list)
        if ((*user)->opcode == OP_COPY &&
            (is_physical((*user)->operands[0].reg) || is_physical((*user)->operands[1].reg)))
            return true;
    return false;
}

// Most significant first: not waiting, has a physical hint, not local, class priority, then size.
// Local registers go by their start instead, which packs a block as tightly as can be, and those
// that wait to be split by weight, so that the heaviest has the first pick of the gaps.
static uint64_t priority_of(Greedy *greedy, Register reg, Stage stage, uint32_t size) {
    Function *function = greedy->function;
    const Range *range = &interval_of(function, reg)->main;
    const uint64_t most = (1U << ORDER_BITS) - 1;
    uint64_t rank = 0, order = MINIMUM(size, most);
    if (stage == STAGE_SPLIT) {
        // The bits of a positive float sort as it does.
        uint32_t bits;
        memcpy(&bits, &virtual_of(function, reg)->placement.weight, sizeof bits);
        order = bits >> (32 - ORDER_BITS);
    } else {
        Slot start = range->segments.count ? range->segments.items[0].start : 0;
        bool local = start && !is_phi_def(start) && stage == STAGE_ASSIGN &&
                     slot_before(function, vector_last(&range->segments).end,
                                 block_end(slot_entry(function, start)->block)) &&
                     size / SLOT_DISTANCE <= 2 * register_order(greedy->allocation, reg)->count;
        rank = 1U << 7 | is_copied_with_physical(function, reg) << 6 | !local << 5 |
               MINIMUM(class_of(function, reg)->priority, 31U);
        order = local ? most - (slot_key(function, start) >> (32 - ORDER_BITS)) : order;
    }
    return (rank << ORDER_BITS | order) << INDEX_BITS |
           (~virtual_index(reg) & ((1U << INDEX_BITS) - 1));
}

void enqueue(Greedy *greedy, Register reg, Stage stage) {
    Weight weight = standing_of(greedy, reg)->weight = weigh_register(greedy->allocation, reg);
    uint64_t priority = priority_of(greedy, reg, stage, weight.size);
    standing_of(greedy, reg)->stage = stage;
    Placement *placement = edit_placement(greedy->function, reg);
    placement->worklist = "queue";
    placement->priority = priority;
    placement->stage = stage_names[stage];
    heap_push(&greedy->queue, priority);
}

void explain_queue(Greedy *greedy) {
    Function *function = greedy->function;
    uint64_t next[QUEUE_SHOWN];
    uint32_t count = 0;
    const char *names = "";
    for (; explaining(function) && count < QUEUE_SHOWN && greedy->queue.count; count++) {
        next[count] = heap_pop(&greedy->queue);
        names = phrase(function, "{} {r}", names, queued_register(next[count]));
    }
    uint32_t more = greedy->queue.count;
    explain_note(function, "Queue:{}{}", count ? names : " empty",
                 more ? phrase(function, " and {} more", more) : "");
    while (count)
        heap_push(&greedy->queue, next[--count]);
}

void explain_turn(Greedy *greedy, Register reg) {
    if (!explaining(greedy->function))
        return;
    Weight weight = standing_of(greedy, reg)->weight;
    explain_about_register(greedy->function, reg);
    explain_blockers(greedy->allocation, reg);
    explain_weight(greedy->function, &weight);
    explain_queue(greedy);
}

void place(Greedy *greedy, Register reg, Register physical) {
    assign_register(&greedy->allocation->interference, reg, physical);
    standing_of(greedy, reg)->in_hint =
        greedy->hints.count && greedy->hints.items[0].physical == physical;
}

static bool assign_free(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    Interference *interference = &greedy->allocation->interference;
    const Range *range = &interval_of(function, reg)->main;
    const Numbers *order = register_order(greedy->allocation, reg);
    const Hint *hint = NULL;
    vector_each (Hint, offered, &greedy->hints)
        if (!hint && is_free_for(interference, range, offered->physical))
            hint = offered;
    Register physical = hint ? hint->physical : 0;
    for (uint32_t index = 0; !physical && index < order->count; index++)
        physical = is_free_for(interference, range, order->items[index]) ? order->items[index] : 0;
    if (!physical)
        return false;
    if (greedy->hints.count && hint != greedy->hints.items &&
        evict_for_hint(greedy, reg, greedy->hints.items[0].physical))
        return true;

    explain_turn(greedy, reg);
    answer_chosen(function, "{r}", physical);
    place(greedy, reg, physical);
    if (hint)
        explain(function, STEP_ASSIGN, "hint",
                "Assign {r} to {r}: it is free, and a copy with {r} can then go.", reg, physical,
                hint->partner);
    else
        explain(function, STEP_ASSIGN, "first-free",
                "Assign {r} to {r}, the first register that is free for its whole interval.", reg,
                physical);
    return true;
}

// Why each physical register was no good: how many calls destroy, and who is lightest on the rest.
static const char *spill_reason(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    const Numbers *order = register_order(greedy->allocation, reg);
    uint32_t destroyed = 0;
    Register lightest = 0;
    Slot call = 0;
    vector_each (uint32_t, physical, order) {
        Obstruction obstruction =
            find_holders(&greedy->allocation->interference, &interval_of(function, reg)->main,
                         *physical, MOST_VICTIMS, &greedy->conflicts);
        Register heaviest = obstruction == HELD ? greedy->conflicts.items[0].holder : 0;
        vector_each (Conflict, conflict, &greedy->conflicts) {
            destroyed += !conflict->holder;
            call = conflict->holder ? call : conflict->start;
            if (heaviest && weight_of(function, conflict->holder) > weight_of(function, heaviest))
                heaviest = conflict->holder;
        }
        if (heaviest &&
            (!lightest || weight_of(function, heaviest) < weight_of(function, lightest)))
            lightest = heaviest;
    }
    if (destroyed && destroyed == order->count)
        return phrase(
            function,
            "it is live across the call at {i}, which destroys every register that it could have",
            slot_entry(function, call));
    const char *taken = destroyed ? phrase(function,
                                           "the call at {i} destroys {} of the {n register} that "
                                           "it could have and the rest are taken",
                                           slot_entry(function, call), destroyed, order->count)
                                  : "every register that it could have is taken";
    if (!lightest)
        return phrase(function, "{}, by the code itself or by too many others to evict", taken);
    explain_about_register(function, lightest);
    return phrase(
        function,
        weight_of(function, lightest) >= weight_of(function, reg)
            ? "{}; its weight {} is no higher than that of {r} ({}), the cheapest to evict"
            : "{}; its weight {} is above that of {r} ({}), but having waited or been split "
              "it may no longer evict",
        taken, weight_of(function, reg), lightest, weight_of(function, lightest));
}

static void insert_spill_code(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    OWNED Numbers made = {0};
    spill_register(greedy->allocation, reg, &made);
    vector_each (Register, temporary, &made)
        enqueue(greedy, *temporary, STAGE_DONE);
    if (standing_of(greedy, reg)->splits)
        explain_note(function,
                     "{r} is only one piece of a split: the other pieces are placed apart.", reg);
    end_spill_step(greedy->allocation, reg, made.count);
}

static void spill(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    explain_turn(greedy, reg);
    const char *reason = explaining(function) ? spill_reason(greedy, reg) : "";
    if (greedy->allocation->options->register_limit ==
        register_order(greedy->allocation, reg)->count)
        explain_note(function, "Only the first {n register} of the class count, because of -k.",
                     greedy->allocation->options->register_limit);
    bool repeated = original_of(greedy->allocation, reg)->repeatable;
    // Two steps, because the spill code changes the slot numbers that the first one names.
    explain(function, STEP_SPILL, repeated ? "rematerialisable" : "no-register",
            "Spill {r}, as no split is cheaper: {}.", reg, reason);
    insert_spill_code(greedy, reg);
}

static bool obey(Greedy *greedy, Register reg, const Override *override) {
    Allocation *allocation = greedy->allocation;
    if (override->kind == OVERRIDE_SPILL) {
        if (!overridden_spill_is_legal(allocation, override, reg))
            return false;
        explain_turn(greedy, reg);
        explain_override(allocation, override, reg, 0, NULL);
        insert_spill_code(greedy, reg);
        return true;
    }
    Register physical = overridden_register(allocation, override, reg, &greedy->conflicts);
    if (!physical)
        return false;
    explain_turn(greedy, reg);
    vector_each (Conflict, conflict, &greedy->conflicts) {
        unassign_register(&allocation->interference, conflict->holder);
        enqueue(greedy, conflict->holder, standing_of(greedy, conflict->holder)->stage);
    }
    assign_register(&allocation->interference, reg, physical);
    bits_add(&allocation->interference.pinned, virtual_index(reg));
    explain_override(allocation, override, reg, physical, &greedy->conflicts);
    return true;
}

// A split may place a piece at once, so that it never has a turn in which to be overridden.
static bool obey_for_placed_pieces(Greedy *greedy, uint32_t first_index) {
    Function *function = greedy->function;
    for (Register reg = first_index | VIRTUAL_BIT; virtual_index(reg) < function->virtuals.count;
         reg++) {
        if (!virtual_of(function, reg)->placement.assigned)
            continue;
        const Override *override =
            override_for_register(greedy->allocation->overrides, function, reg);
        if (!override)
            continue;
        unassign_register(&greedy->allocation->interference, reg);
        if (!obey(greedy, reg, override))
            return false;
    }
    return true;
}

static bool take_turn(Greedy *greedy, Register reg) {
    Function *function = greedy->function;
    const Override *override = override_for_register(greedy->allocation->overrides, function, reg);
    if (override)
        return obey(greedy, reg, override);
    Stage stage = standing_of(greedy, reg)->stage;
    bool unspillable = isinf(weight_of(function, reg));
    ask_for_free_register(greedy->allocation, reg);
    find_hints(greedy->allocation, reg, &greedy->hints);
    if (assign_free(greedy, reg) ||
        ((stage == STAGE_ASSIGN || unspillable) && evict_cheapest(greedy, reg)))
        return true;
    if (spill_obstacle(greedy->allocation, reg))
        return no_allocation(greedy->allocation, reg);
    if (stage == STAGE_ASSIGN && !unspillable) {
        explain_turn(greedy, reg);
        enqueue(greedy, reg, STAGE_SPLIT);
        explain(function, STEP_DEFER, "cannot-evict",
                "{r} waits: no register is free, and it may evict from none. Once the others are "
                "placed it can be split to fit round them.",
                reg);
        return true;
    }
    if ((stage == STAGE_SPLIT && split_by_region(greedy, reg)) ||
        ((stage == STAGE_SPLIT || stage == STAGE_LOCAL) && split_within_blocks(greedy, reg)))
        return true;
    spill(greedy, reg);
    return true;
}

static bool allocate(Allocation *allocation) {
    Function *function = allocation->function;
    Greedy greedy = {.allocation = allocation, .function = function, .next_cascade = 1};
    each_virtual (reg, function)
        if (register_use_count(function, reg))
            enqueue(&greedy, reg, STAGE_ASSIGN);
    explain_queue(&greedy);
    explain(function, STEP_QUEUE, "priority",
            "Queue {n register}: those copied to or from a physical register first, then long ones "
            "by size, then short ones in the order they start.",
            greedy.queue.count);

    bool good = true;
    for (uint64_t done = 0; good && greedy.queue.count &&
                            keep_going(function, "allocate", done, done + greedy.queue.count);
         done++) {
        Register reg = queued_register(heap_pop(&greedy.queue));
        edit_placement(function, reg)->worklist = NULL;
        uint32_t known = function->virtuals.count;
        good = !register_use_count(function, reg) ||
               (take_turn(&greedy, reg) && obey_for_placed_pieces(&greedy, known));
    }
    if (good && !function->cancelled)
        reassign(&greedy);

    vector_free(&greedy.queue);
    vector_free(&greedy.standings);
    vector_free(&greedy.hints);
    vector_free(&greedy.conflicts);
    vector_free(&greedy.bundles);
    vector_free(&greedy.nodes);
    vector_free(&greedy.last_copy_places);
    cut_free(&greedy.cut);
    return good;
}

const Allocator greedy_allocator = {
    .name = "greedy",
    .summary = "Assigns by priority, then evicts, splits and spills, in the manner of LLVM's own.",
    .allocate = allocate,
};
