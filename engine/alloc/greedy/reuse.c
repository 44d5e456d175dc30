// Once every register has a place, it is known which ones were not wanted after all. If a value was
// stored from a register or reloaded into it, and that register then stays free until the next
// reload, the value is still there. The reload becomes a copy, which reassign.c may then remove.
#include "engine/alloc/greedy/greedy.h"

#include "engine/alloc/spiller.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// The search back from a reload ends after this many instructions.
enum { FARTHEST_LOOK = 64 };

// The block that always runs just before this one, to its end; or NULL.
static const Block *only_way_in(const Function *function, const Block *block) {
    return block->predecessors.count == 1 && !block->landing_pad && !block->asm_target &&
                   block != function->first->block
               ? block->predecessors.items[0]
               : NULL;
}

static bool writes_piece_of(Allocation *allocation, const Instruction *instruction,
                            Register original) {
    each_operand (operand, instruction)
        if (operand_writes(operand) && is_virtual(operand->reg) &&
            piece_of(allocation, operand->reg)->original == original)
            return true;
    return false;
}

static void add_segment(const Function *function, Range *way, Slot start, Slot end) {
    uint32_t place = way->segments.count;
    vector_push(&way->segments, (Segment){0});
    for (; place && slot_before(function, start, way->segments.items[place - 1].start); place--)
        way->segments.items[place] = way->segments.items[place - 1];
    way->segments.items[place] = (Segment){.start = start, .end = end};
}

// The last plain store or reload of the slot, if the value cannot have changed since. Sets `way` to
// the code between the two.
static const Instruction *find_last_move(Greedy *greedy, const Instruction *reload, Range *way) {
    const Function *function = greedy->function;
    Slot end = slot_at(reload, SLOT_REGISTER);
    const Instruction *at = reload->previous;
    way->segments.count = 0;
    for (uint32_t looked = 0; looked < FARTHEST_LOOK; looked += !at->debug, at = at->previous) {
        while (at == at->block->label) {
            const Block *before = only_way_in(function, at->block);
            if (!before || before == reload->block || ++looked >= FARTHEST_LOOK)
                return NULL;
            add_segment(function, way, block_start(at->block), end);
            end = block_end(before);
            at = before->end->previous;
        }
        const Operand *slot = spill_slot_operand(at);
        bool same_slot = slot && slot->number == spill_slot_operand(reload)->number;
        if (same_slot && spill_code_register(at)) {
            add_segment(function, way, slot_at(at, SLOT_REGISTER), end);
            return at;
        }
        if (is_phi(at) || (same_slot && at->role == ROLE_SPILL) ||
            writes_piece_of(greedy->allocation, at, reload->subject))
            return NULL;
    }
    return NULL;
}

static bool is_clear(Greedy *greedy, const Range *way, Register holder, Register physical) {
    find_all_conflicts(greedy->interference, way, physical, &greedy->conflicts);
    vector_each (const Conflict, conflict, &greedy->conflicts)
        if (conflict->holder != holder)
            return false;
    return true;
}

// A register that the holder can have for its own life and for the way; 0 if there is none.
static Register find_room(Greedy *greedy, const Range *way, Register holder) {
    Register own = assigned_to(greedy->function, holder);
    if (is_clear(greedy, way, holder, own))
        return own;
    if (piece_of(greedy->allocation, holder)->temporary)
        each_item (uint32_t, physical, register_order(greedy->allocation, holder))
            if (is_clear(greedy, way, holder, physical) &&
                is_free_for(greedy->interference, holder, physical))
                return physical;
    return 0;
}

static void reuse_for(Greedy *greedy, Instruction *reload, Range *way) {
    Function *function = greedy->function;
    Operand result = *spill_code_register(reload);
    const Instruction *last = result.subregister ? NULL : find_last_move(greedy, reload, way);
    Register holder = last ? spill_code_register(last)->reg : 0;
    if (!is_virtual(holder) || holder == result.reg || spill_code_register(last)->subregister ||
        piece_of(greedy->allocation, holder)->original != reload->subject ||
        is_pinned(greedy->interference, holder) || shared_register(greedy->interference, holder) ||
        interval_of(function, holder)->subranges.count ||
        !bits_has(&class_of(function, holder)->members,
                  is_virtual(result.reg) ? assigned_to(function, result.reg) : result.reg))
        return;
    Register physical = find_room(greedy, way, holder);
    if (!physical)
        return;
    Operand operands[] = {def_of(result.reg, 0), use_of(holder, 0)};
    unassign_register(greedy->interference, holder);
    edit_replace(function, reload,
                 &(Instruction){.opcode = OP_COPY,
                                .operands = operands,
                                .operand_count = 2,
                                .role = ROLE_SPLIT,
                                .subject = reload->subject});
    assign_register(greedy->interference, holder, physical);
    explain_about(function, reload);
    explain_about_register(function, holder);
    explain(function, STEP_REASSIGN, "saves-reload",
            "Keep {r} in {r} from {i} until {i}, and copy it there in place of a reload: nothing "
            "else needs that register in between.",
            holder, physical, last, reload);
}

void reuse_reloads(Greedy *greedy) {
    Range way = {0};
    if (greedy->function->spill_slots.count)
        each_entry (entry, greedy->function)
            if (entry->role == ROLE_RELOAD && spill_code_register(entry))
                reuse_for(greedy, entry, &way);
    vector_free(&way.segments);
}
