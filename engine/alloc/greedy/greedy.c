// The greedy allocator. Registers wait in a queue, long ones first, since short ones can fill the
// gaps. Each tries, in order:
//
//  1. a free physical register, hints first, or its hint on the usual paths and another elsewhere;
//  2. evicting lighter registers from one, which go back in the queue;
//  3. waiting until all the others have had their turn, so that it can see what room is left;
//  4. moving a few others aside, to registers that are free;
//  5. splitting into pieces that fit that room, which join the queue;
//  6. the stack, which leaves only tiny temporaries that can evict anything.
//
// So length decides who goes first, but weight decides who stays.
#include "engine/alloc/greedy/greedy.h"

#include "engine/alloc/allocators.h"
#include "engine/alloc/spiller.h"
#include "engine/base/heap.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

#include <math.h>
#include <string.h>

enum { INDEX_BITS = 28, ORDER_BITS = 26 };

static const char *const stage_names[] = {"assign", "split", "local", "spill", "done"};

RangeInfo *info_of(Greedy *greedy, Register reg) {
    vector_extend(&greedy->infos, virtual_index(reg) + 1);
    return &greedy->infos.items[virtual_index(reg)];
}

Register queued_register(uint64_t priority) {
    return (Register)(~priority & ((1U << INDEX_BITS) - 1)) | VIRTUAL_BIT;
}

static bool is_copied_with_physical(Function *function, Register reg) {
    each_user (user, function, reg)
        if (user->opcode == OP_COPY &&
            (is_physical(user->operands[0].reg) || is_physical(user->operands[1].reg)))
            return true;
    return false;
}

// Most significant first: not waiting, has a physical hint, not local, class priority, then size.
// Local registers go by their start instead, which packs a block as tightly as can be, and those
// that wait to be split by weight, so that the heaviest has the first pick of the gaps.
static uint64_t priority_of(Greedy *greedy, Register reg, Stage stage, uint32_t size) {
    Function *function = greedy->function;
    const Range *range = range_of(function, reg);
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
    Weight weight = info_of(greedy, reg)->weight = weigh_register(greedy->allocation, reg);
    uint64_t priority = priority_of(greedy, reg, stage, weight.size);
    info_of(greedy, reg)->stage = stage;
    Placement *placement = edit_placement(greedy->function, reg);
    placement->worklist = "queue";
    placement->priority = priority;
    placement->stage = stage_names[stage];
    heap_push(&greedy->queue, priority);
}

void place(Greedy *greedy, const Choice *choice) {
    take_register(greedy->allocation, choice);
    info_of(greedy, choice->reg)->in_hint =
        choice->physical && choice->physical == best_hint(greedy);
}

static void spill(Greedy *greedy, Register reg) {
    OWNED Numbers made = {0};
    spill_register(greedy->allocation, reg, &made, true);
    each_item (Register, temporary, &made)
        enqueue(greedy, temporary, STAGE_DONE);
    end_spill_step(greedy->allocation, reg, made.count);
}

// A free register, or what an override asks for.
static void carry_out(Greedy *greedy, const Choice *choice) {
    place(greedy, choice);
    each_item (Register, victim, &greedy->allocation->to_place)
        enqueue(greedy, victim, info_of(greedy, victim)->stage);
    explain_choice(greedy->allocation, choice);
    if (!choice->physical)
        spill(greedy, choice->reg);
}

static bool take_turn(Greedy *greedy, Register reg) {
    Choice choice;
    share_with_copies(greedy->interference, reg);
    if (!choose_register(greedy->allocation, reg, &choice))
        return false;
    if (choice.physical || choice.override) {
        if (choice.override ||
            !(evict_for_hint(greedy, &choice) || split_around_hint(greedy, &choice)))
            carry_out(greedy, &choice);
        return true;
    }
    Stage stage = info_of(greedy, reg)->stage;
    bool unspillable = isinf(weight_of(greedy->function, reg));
    if ((stage == STAGE_ASSIGN || unspillable) && evict_cheapest(greedy, reg))
        return true;
    if (spill_obstacle(greedy->allocation, reg))
        return no_allocation(greedy->allocation, reg);
    if (stage == STAGE_ASSIGN && !unspillable) {
        enqueue(greedy, reg, STAGE_SPLIT);
        explain_deferral(greedy, reg);
        return true;
    }
    if (!greedy->function->signature && !original_of(greedy->allocation, reg)->repeatable &&
        make_room(greedy, reg))
        return true;
    if ((stage == STAGE_SPLIT && split_by_region(greedy, reg)) ||
        ((stage == STAGE_SPLIT || stage == STAGE_LOCAL) && split_within_blocks(greedy, reg)))
        return true;
    // Two steps, because the spill code changes the slot numbers that the first one names.
    explain_spill(greedy, reg);
    spill(greedy, reg);
    return true;
}

// A split may place a piece at once, so that it never has a turn in which to be overridden.
static bool obey_for_placed_pieces(Greedy *greedy, uint32_t first_index) {
    Function *function = greedy->function;
    for (Register reg = first_index | VIRTUAL_BIT; virtual_index(reg) < function->virtuals.count;
         reg++) {
        if (!assigned_to(function, reg))
            continue;
        const Override *override =
            override_for_register(greedy->allocation->overrides, function, reg);
        if (!override)
            continue;
        unassign_register(greedy->interference, reg);
        Choice choice;
        if (!choose_by_override(greedy->allocation, reg, override, &choice))
            return false;
        carry_out(greedy, &choice);
    }
    return true;
}

static bool allocate(Allocation *allocation) {
    Function *function = allocation->function;
    Greedy greedy = {.allocation = allocation,
                     .function = function,
                     .interference = &allocation->interference,
                     .next_cascade = 1};
    allocation->explain_state = explain_turn;
    allocation->state = &greedy;
    each_virtual (reg, function)
        if (register_use_count(function, reg))
            enqueue(&greedy, reg, STAGE_ASSIGN);
    explain_first_queue(&greedy);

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
    if (good && !function->cancelled) {
        // A textbook's spill code stays as its rule has it.
        if (!function->signature)
            reuse_reloads(&greedy);
        reassign(&greedy);
    }

    vector_free(&greedy.queue, &greedy.infos, &greedy.conflicts, &greedy.bundles, &greedy.nodes,
                &greedy.last_copy_places, &greedy.stretches.cuts);
    cut_free(&greedy.cut);
    return good;
}

const Allocator greedy_allocator = {
    .name = "greedy",
    .summary = "Assigns by priority, then evicts, splits and spills, in the manner of LLVM's own.",
    .allocate = allocate,
};
