// Where the dump's new registers and instructions came from, as far as the code itself shows it.
#include "engine/llvm/log/replay.h"

#include <string.h>

// An owner that the evidence disputes.
#define DISPUTED UINT32_C(1)

enum { LONGEST_COPY_CHAIN = 8 };

static bool is_new(const Replay *replay, Register reg) {
    return is_virtual(reg) && !bits_has(&replay->introduced, virtual_index(reg));
}

// The register that held its value before this pass; 0 if that is not known.
static Register earlier_name(const Replay *replay, Register reg) {
    if (!is_virtual(reg))
        return 0;
    return is_new(replay, reg) ? virtual_of(replay->function, reg)->parent : reg;
}

// A new register that stands only where one old register stood was made for that one.
static void find_parents(Replay *replay) {
    OWNED Bits disputed = {0};
    vector_each (const Substitution, change, &replay->substitutions) {
        if (!is_new(replay, change->to) || bits_has(&disputed, virtual_index(change->to)) ||
            (!is_allocator(replay->place) &&
             bits_has(&replay->mentioned, virtual_index(change->from))))
            continue;
        Register *parent = &virtual_of(replay->function, change->to)->parent;
        *parent = *parent && *parent != change->from ? 0 : change->from;
        if (!*parent)
            bits_add(&disputed, virtual_index(change->to));
    }
}

// The copies that an allocator adds join pieces of one register.
static bool pass_parents_on(Replay *replay) {
    bool passed = false;
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        const Instruction *copy = replay->fresh.heads.items[place];
        for (uint32_t side = 0; copy->opcode == OP_COPY && !kept_as(replay, place) && side < 2;
             side++) {
            Register reg = copy->operands[side].reg;
            Register parent = earlier_name(replay, copy->operands[1 - side].reg);
            if (is_new(replay, reg) && !earlier_name(replay, reg) && parent) {
                virtual_of(replay->function, reg)->parent = parent;
                passed = true;
            }
        }
    }
    return passed;
}

static bool carries_value_of(const Replay *replay, const Instruction *instruction, Register reg) {
    each_operand (operand, instruction)
        if (earlier_name(replay, register_in(operand)) == reg)
            return true;
    return false;
}

// The register that a new spill or reload moves, or that a slot has taken the place of.
static Register register_spilled(const Replay *replay, const Instruction *fresh,
                                 const Instruction *kept) {
    Register found = 0;
    each_operand (operand, kept ? kept : fresh) {
        Register reg = earlier_name(replay, register_in(operand));
        if (!reg || (kept && carries_value_of(replay, fresh, reg)))
            continue;
        if (found && found != reg)
            return 0;
        found = reg;
    }
    return found;
}

static void find_owners(Replay *replay) {
    vector_extend(&replay->owners, replay->function->spill_slots.count);
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        const Instruction *fresh = replay->fresh.heads.items[place], *kept = kept_as(replay, place);
        const Operand *slot = spill_slot_operand(fresh);
        Register reg = slot && !fresh->debug && !(kept && spill_slot_operand(kept))
                           ? register_spilled(replay, fresh, kept)
                           : 0;
        // A copy that became a spill or a reload names its other side, which may be a stranger.
        if (!reg || bits_has(&replay->mentioned, virtual_index(reg)))
            continue;
        Register *owner = &replay->owners.items[slot->number];
        *owner = *owner && *owner != reg ? DISPUTED : reg;
    }
    vector_each (Register, owner, &replay->owners)
        *owner = *owner == DISPUTED ? 0 : *owner;
}

// Its memory operand still names the slot once the frame is laid out.
static bool accesses_slot(const Replay *replay, Instruction *fresh, const char *words) {
    const char *found = fresh->memory ? strstr(fresh->memory, words) : NULL;
    unsigned long object = found ? strtoul(found + strlen(words), NULL, 10) : 0;
    uint32_t slot = found && object < replay->slots.count ? replay->slots.items[object] : 0;
    if (slot && !fresh->subject && slot <= replay->owners.count)
        fresh->subject = replay->owners.items[slot - 1];
    return slot;
}

// The instruction that gave the result's parent its value in the same way.
static const Instruction *original_of(const Replay *replay, const Instruction *fresh) {
    Register parent = fresh->operand_count ? earlier_name(replay, register_in(fresh->operands)) : 0;
    if (!parent || !operand_writes(fresh->operands))
        return NULL;
    const Instructions *use_list = register_uses(replay->function, parent);
    vector_each (Instruction *, user, use_list)
        if (instruction_writes(*user, parent) && (*user)->opcode == fresh->opcode &&
            are_alike(*user, fresh, LIKE_IN_SHAPE))
            return *user;
    return NULL;
}

static void give_new_role(const Replay *replay, Instruction *fresh) {
    if (fresh->opcode == OP_COPY && is_allocator(replay->place)) {
        fresh->subject = earlier_name(replay, fresh->operands[0].reg);
        fresh->role = fresh->subject ? ROLE_SPLIT : ROLE_INPUT;
    } else if (is_allocator(replay->place) && (fresh->origin = original_of(replay, fresh))) {
        fresh->subject = earlier_name(replay, fresh->operands[0].reg);
        fresh->role = ROLE_REMATERIALISED;
    }
}

// After allocation, a copy that becomes real code is the target's own move, and costs as much.
static bool is_lowered_copy(const Instruction *before, const Instruction *fresh) {
    if (!before || fresh->role == ROLE_SPILL || fresh->role == ROLE_RELOAD ||
        fresh->opcode <= OP_DBG_LABEL)
        return false;
    return before->was_copy ||
           (before->opcode == OP_COPY && is_physical(register_in(&before->operands[0])) &&
            is_physical(register_in(&before->operands[1])));
}

// Such a move has no partner if it was duplicated with its block's tail, or put in a bundle.
static void find_repeated_copies(Replay *replay) {
    OWNED Keys moves = {0};
    each_entry (entry, replay->function)
        if (entry->was_copy)
            vector_push(&moves, member_key(entry));
    keys_sort(&moves);
    for (uint32_t place = 0; moves.count && place < replay->fresh.heads.count; place++) {
        Instruction *head = replay->fresh.heads.items[place];
        if (kept_as(replay, place) && !head->next->bundled)
            continue;
        each_member (member, head) {
            uint32_t below = keys_below(&moves, member_key(member));
            member->was_copy |= below < moves.count && moves.items[below] == member_key(member);
        }
    }
}

// Whether they have a memory operand with the same words for one slot, as "into %stack.3".
static bool share_access(const Instruction *fresh, const Instruction *old) {
    const char *words = fresh->role == ROLE_SPILL ? "into %stack." : "from %stack.";
    for (const char *at = fresh->memory;
         old->role == fresh->role && old->memory && (at = strstr(at, words)); at++)
        for (const char *other = old->memory; (other = strstr(other, words)); other++)
            if (strtoul(at + strlen(words), NULL, 10) == strtoul(other + strlen(words), NULL, 10))
                return true;
    return false;
}

static const Instruction *access_within(const Instruction *head, const Instruction *fresh,
                                        bool same) {
    for (const Instruction *member = head; member == head || member->bundled; member = member->next)
        if (share_access(fresh, member) && (!same || member_key(fresh) == member_key(member)))
            return member;
    return NULL;
}

// The access that `fresh` stands for, once a later pass has lowered, paired, bundled or duplicated
// it. That is the first like one to go from its block after the last instruction to stay, or else
// the one before; or else one in any block that reads the same.
static const Instruction *earlier_access(const Replay *replay, uint32_t place,
                                         const Instruction *fresh) {
    const Version *old = &replay->old;
    const Instruction *found = NULL;
    uint32_t block = replay->blocks.items[fresh->block->id]->id, from = 0;
    while (!from && place-- > replay->fresh.first_in.items[block])
        from = kept_as(replay, place) ? replay->fresh.partners.items[place] + 1 : 0;
    for (uint32_t at = old->first_in.items[block]; at < old->end_in.items[block]; at++) {
        const Instruction *access = access_within(old->heads.items[at], fresh, false);
        uint32_t partner = old->partners.items[at];
        // One that is lowered to several instructions may have been matched with another of them.
        if (!access ||
            (partner != NO_PARTNER &&
             are_alike(old->heads.items[at], replay->fresh.heads.items[partner], LIKE_IN_SHAPE)))
            continue;
        found = access;
        if (at + 1 >= from)
            break;
    }
    for (uint32_t at = 0; !found && at < old->heads.count; at++)
        found = access_within(old->heads.items[at], fresh, true);
    return found;
}

// `before` is the instruction that it was, or NULL. False if it is no spill code.
static bool give_access_role(const Replay *replay, uint32_t place, Instruction *fresh,
                             const Instruction *before) {
    if (accesses_slot(replay, fresh, "into %stack."))
        fresh->role = ROLE_SPILL;
    else if (accesses_slot(replay, fresh, "from %stack."))
        fresh->role = ROLE_RELOAD;
    else
        return false;
    const Instruction *earlier =
        is_allocator(replay->place) || (before && before->role == fresh->role)
            ? NULL
            : earlier_access(replay, place, fresh);
    if (earlier) {
        fresh->origin = earlier;
        fresh->subject = earlier->subject;
    }
    return true;
}

static void give_role(const Replay *replay, uint32_t place) {
    Instruction *fresh = replay->fresh.heads.items[place];
    const Instruction *kept = kept_as(replay, place);
    uint32_t distant = replay->fresh.distant.items[place];
    const Instruction *before = distant == NO_PARTNER ? kept : replay->old.heads.items[distant];
    if (before) {
        fresh->origin = kept ? kept->origin : before;
        fresh->subject = before->subject;
        bool spill_code = before->role == ROLE_SPILL || before->role == ROLE_RELOAD;
        fresh->role = spill_code ? ROLE_INPUT : before->role;
        if (is_phi(before) && fresh->opcode == OP_COPY)
            fresh->role = ROLE_PHI_RESULT;
    }
    fresh->folded =
        kept && (kept->folded || (kept->opcode != OP_COPY && !spill_slot_operand(kept) &&
                                  spill_slot_operand(fresh)));
    if (!give_access_role(replay, place, fresh, before) && !before)
        give_new_role(replay, fresh);
    for (Instruction *member = fresh->next; member->bundled; member = member->next) {
        kept = kept && kept->next->bundled ? kept->next : NULL;
        member->subject = kept ? kept->subject : 0;
        give_access_role(replay, place, member, kept);
    }
    fresh->was_copy = is_lowered_copy(before, fresh);
}

// A PHI becomes a copy from a new register, which each predecessor defines. A new copy just before
// an instruction with a tie gives it its register.
static void find_lowering_copies(Replay *replay) {
    OWNED const Instruction **phi_of =
        memory_allocate(replay->function->virtuals.count, sizeof(void *));
    vector_each (Instruction *, head, &replay->fresh.heads)
        if ((*head)->role == ROLE_PHI_RESULT && (*head)->opcode == OP_COPY &&
            is_new(replay, (*head)->operands[1].reg) && (*head)->origin && is_phi((*head)->origin))
            phi_of[virtual_index((*head)->operands[1].reg)] = (*head)->origin;
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        Instruction *fresh = replay->fresh.heads.items[place];
        if (kept_as(replay, place) || fresh->origin || fresh->role ||
            (fresh->opcode != OP_COPY && fresh->opcode != OP_IMPLICIT_DEF) ||
            !is_virtual(fresh->operands[0].reg))
            continue;
        Register result = fresh->operands[0].reg;
        if ((fresh->origin = phi_of[virtual_index(result)])) {
            fresh->role = ROLE_PHI_SOURCE;
        } else if (fresh->next->operand_count && fresh->next->operands[0].tie &&
                   fresh->next->operands[0].reg == result && !fresh->next->bundled) {
            fresh->role = ROLE_TIE_COPY;
            fresh->origin = kept_as(replay, place + 1);
        }
    }
}

void trace_lineage(Replay *replay) {
    find_parents(replay);
    replay->owners.count = 0;
    if (is_allocator(replay->place)) {
        for (uint32_t round = 0; round < LONGEST_COPY_CHAIN && pass_parents_on(replay);)
            round++;
        find_owners(replay);
    }
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++)
        give_role(replay, place);
    find_lowering_copies(replay);
    find_repeated_copies(replay);
}
