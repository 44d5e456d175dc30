// Where LLVM put each virtual register. No dump says so, but the rewriter's shows a physical
// register in each operand where the dump before it has the virtual one.
#include "engine/llvm/log/replay.h"

#include "engine/ir/edit.h"

// An answer that the operands disagree on.
#define DISPUTED UINT32_MAX

void replay_spill_slots(Replay *replay) {
    Function *function = replay->function;
    for (uint32_t slot = 0; slot < replay->owners.count; slot++) {
        Register owner = replay->owners.items[slot];
        if (!owner)
            continue;
        replay_announce(replay, replay->place);
        edit_placement(function, owner)->spill_slot = slot + 1;
        explain(function, STEP_SPILL, OBSERVED,
                "LLVM spills {r}, or a piece of it, to %stack.{}. The log does not say why.", owner,
                function->spill_slots.items[slot].number);
    }
}

// The register of its class whose `part` is `physical`; 0 with no description to tell.
static Register whole_register(const Function *function, const Operand *operand,
                               Register physical) {
    if (!operand->subregister || !physical)
        return physical;
    uint32_t register_class = virtual_of(function, operand->reg)->register_class;
    return function->target->described && class_of(function, operand->reg)->known
               ? target_super_register(function->target, physical, operand->subregister,
                                       register_class)
               : 0;
}

static void read_operands(const Replay *replay, Register *homes) {
    vector_each (const Substitution, change, &replay->substitutions) {
        const Operand *operand = &kept_as(replay, change->place)->operands[change->operand];
        Register whole =
            is_physical(change->to) ? whole_register(replay->function, operand, change->to) : 0;
        Register *home = &homes[virtual_index(change->from)];
        if (whole)
            *home = *home && *home != whole ? DISPUTED : whole;
    }
}

static Register physical_in(const Function *function, const Operand *operand,
                            const Register *homes) {
    Register reg = is_virtual(operand->reg) ? homes[virtual_index(operand->reg)] : operand->reg;
    if (!reg || reg == DISPUTED || !operand->subregister)
        return reg == DISPUTED ? 0 : reg;
    return function->target->described
               ? target_sub_register(function->target, reg, operand->subregister)
               : 0;
}

// The rewriter removes a copy only if both its sides are in one register.
static void follow_removed_copies(Replay *replay, Register *homes, Bits *inferred) {
    Function *function = replay->function;
    OWNED Instructions copies = {0};
    vector_each (Instruction *, head, &replay->old.heads)
        vector_push(&copies, *head);
    while (copies.count) {
        const Instruction *copy = vector_pop(&copies);
        if (copy->opcode != OP_COPY || copy->bundled || copy->next->bundled ||
            !bits_has(&replay->lost, copy->id))
            continue;
        for (uint32_t side = 0; side < 2; side++) {
            const Operand *operand = &copy->operands[side];
            if (!is_virtual(operand->reg) || homes[virtual_index(operand->reg)])
                continue;
            Register other = physical_in(function, &copy->operands[1 - side], homes);
            if (!(homes[virtual_index(operand->reg)] = whole_register(function, operand, other)))
                continue;
            bits_add(inferred, virtual_index(operand->reg));
            const Instructions *use_list = register_uses(function, operand->reg);
            vector_each (Instruction *, user, use_list)
                vector_push(&copies, *user);
        }
    }
}

// Without slot indexes, and with an allocator that may move a value about, a register has a home
// only if it lives within a block and is not reloaded on the way.
static void keep_certain(Replay *replay, Register *homes) {
    Function *function = replay->function;
    uint32_t *stretch_of = memory_allocate(function->entries.count, sizeof *stretch_of), breaks = 0;
    const Block *block = NULL;
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        const Instruction *fresh = replay->fresh.heads.items[place], *kept = kept_as(replay, place);
        breaks += fresh->block != block || (!kept && fresh->role != ROLE_SPILL && !fresh->debug);
        block = fresh->block;
        if (kept)
            stretch_of[kept->id] = breaks;
    }
    each_virtual (reg, function) {
        const Instructions *use_list = register_uses(function, reg);
        uint32_t stretch = 0;
        vector_each (Instruction *, user, use_list) {
            uint32_t here = stretch_of[(*user)->id];
            if ((*user)->debug || (!here && (*user)->opcode == OP_COPY &&
                                   (*user)->block == use_list->items[0]->block))
                continue;
            if (!here || (stretch && here != stretch))
                homes[virtual_index(reg)] = 0;
            stretch = here;
        }
    }
    free(stretch_of);
}

static void explain_assignment(const Replay *replay, Register reg, Register home, bool inferred) {
    Function *function = replay->function;
    if (inferred)
        explain_note(function,
                     "Only copies name {r}. {} removes them, as it does when both sides "
                     "have one register.",
                     reg, replay->place->pass);
    else
        explain_note(function, "The dump after {} has it wherever {r} stood.", replay->place->pass,
                     reg);
    explain(function, STEP_ASSIGN, OBSERVED, "LLVM puts {r} in {r}.", reg, home);
}

// The allocator made these decisions, so they end its pass.
static void assign(Replay *replay, const Numbers *placed, const Register *homes,
                   const Bits *inferred) {
    Function *function = replay->function;
    uint32_t group = changes_per_step(replay, placed->count);
    for (uint32_t first = 0; first < placed->count && replay_goes_on(replay); first += group) {
        uint32_t count = MINIMUM(group, placed->count - first);
        bool in_time = replay->allocator && replay->announced <= replay->allocator;
        replay_announce(replay, in_time ? replay->allocator : replay->place);
        if (count > 1)
            explain_heading(function, "register\tis in");
        for (uint32_t index = first; index < first + count; index++) {
            Register reg = placed->items[index], home = homes[virtual_index(reg)];
            edit_placement(function, reg)->assigned = home;
            explain_about_register(function, reg);
            if (count > 1)
                explain_row(function, "{r}\t{r}", reg, home);
            else
                explain_assignment(replay, reg, home, bits_has(inferred, virtual_index(reg)));
        }
        if (count > 1)
            explain(function, STEP_ASSIGN, OBSERVED, "LLVM gives {n register} physical ones.",
                    count);
    }
}

static void list_unplaced(const Replay *replay, const Numbers *unplaced) {
    Function *function = replay->function;
    if (!unplaced->count)
        return;
    OWNED Text names = {0};
    for (uint32_t index = 0; index < MINIMUM(unplaced->count, MOST_ROWS); index++)
        describe(&names, function, "{}{r}", index ? ", " : "", unplaced->items[index]);
    explain_note(function, "The dumps do not show one place for {n register}: {}{}.",
                 unplaced->count, names.bytes, unplaced->count > MOST_ROWS ? " and others" : "");
}

// All at once, since code with only some of its registers rewritten shows nothing of use.
static void rewrite_operands(Replay *replay, const Numbers *unplaced) {
    Function *function = replay->function;
    replay_announce(replay, replay->place);
    uint32_t count = 0;
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        Instruction *kept = kept_as(replay, place), *fresh = replay->fresh.heads.items[place];
        if (kept && !are_alike(kept, fresh, LIKE_IN_ESSENCE)) {
            rewrite_as(replay, kept, fresh);
            count++;
        }
    }
    list_unplaced(replay, unplaced);
    explain(function, STEP_REWRITE, OBSERVED,
            "LLVM writes physical registers in place of virtual ones, in {n instruction}.", count);
}

Register *find_homes(Replay *replay, Bits *inferred) {
    Register *homes = memory_allocate(replay->function->virtuals.count, sizeof *homes);
    read_operands(replay, homes);
    if (!replay->by_index)
        keep_certain(replay, homes);
    else if (inferred)
        follow_removed_copies(replay, homes, inferred);
    for (uint32_t index = 0; index < replay->function->virtuals.count; index++)
        homes[index] = homes[index] == DISPUTED ? 0 : homes[index];
    return homes;
}

bool replay_assignments(Replay *replay) {
    Function *function = replay->function;
    bool any = false;
    vector_each (const Substitution, change, &replay->substitutions)
        any |= is_physical(change->to);
    if (!any || !(is_rewriter(replay->place) || is_allocator(replay->place)))
        return false;
    OWNED Bits inferred = {0};
    OWNED Register *homes = find_homes(replay, &inferred);
    OWNED Numbers placed = {0}, unplaced = {0};
    each_virtual (reg, function) {
        Register home = homes[virtual_index(reg)];
        if (!bits_has(&replay->mentioned, virtual_index(reg)) &&
            register_use_count(function, reg) && !virtual_of(function, reg)->placement.assigned)
            vector_push(home ? &placed : &unplaced, reg);
    }
    assign(replay, &placed, homes, &inferred);
    rewrite_operands(replay, &unplaced);
    return true;
}
