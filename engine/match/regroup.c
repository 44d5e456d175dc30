// Where one version has several instructions for one of the other's, lists both alike.
#include "engine/match/lister.h"

// Whether it is `to ^= from`.
static bool xors_into(const CodeAction *action, Register to, Register from) {
    const Operand *operands = action->code.operands;
    Register left = register_in(operands + 1), right = register_in(operands + 2);
    return is_physical(to) && is_physical(from) && to != from && operands[0].reg == to &&
           ((left == to && right == from) || (left == from && right == to));
}

// Makes one action of the block's last three, if they swap two registers and are not the input's.
void find_xor_swap(Lister *lister, CodeListing *listing, const CodeAction *first) {
    CodeAction *last = &vector_last(&listing->actions);
    if (lister->spare_xors < 3 || last - first < 2 ||
        !(idiom_of(lister->listings, last->code.opcode)->flags & IDIOM_XOR))
        return;
    for (const CodeAction *action = last - 2; action <= last; action++)
        if (action->code.opcode != last->code.opcode || action->code.operand_count < 3 ||
            action->kind != ACTION_WORK || action->effect)
            return;
    const Operand *one = last->code.operands, *other = last[-1].code.operands;
    if (!xors_into(last - 2, one->reg, other->reg) || !xors_into(last - 1, other->reg, one->reg) ||
        !xors_into(last, one->reg, other->reg))
        return;
    last[-2].kind = ACTION_SWAP;
    last[-2].to = one;
    last[-2].from = other;
    listing->actions.count -= 2;
    lister->spare_xors -= 3;
}

// The rewrite that makes this opcode by folding an input of one with a tie; or NULL.
static const Rewrite *fold_giving(const Opcode *base, uint32_t opcode) {
    for (uint32_t index = 0; base->def_count == 1 && index < base->rewrite_count; index++) {
        const Rewrite *rewrite = &base->rewrites[index];
        if (rewrite->kind == REWRITE_FOLD && rewrite->form.opcode == opcode &&
            rewrite->operands == 1 << 2 && base->operands[1].tied_to == 0)
            return rewrite;
    }
    return NULL;
}

// Of several, such as ADD32rr and ADD32rr_DB, the plain one has the shortest name.
static uint32_t find_unfolded(const Target *target, uint32_t opcode) {
    const Opcode *opcodes = target->opcodes.items;
    uint32_t found = 0;
    for (uint32_t base = 1; base < target->opcodes.count; base++)
        if (fold_giving(&opcodes[base], opcode) &&
            (!found || strlen(opcodes[base].name) < strlen(opcodes[found].name)))
            found = base;
    return found;
}

// Two-address lowering may make `c = ADD32rm a, [p]` into a load and an ADD32rr. If the later
// version has fewer of an opcode, each one on both sides is listed as those two.
void unfold_load(Lister *lister, CodeListing *listing) {
    Listings *listings = lister->listings;
    const Target *target = listings->target;
    CodeAction *load = &vector_last(&listing->actions);
    Instruction *code = &load->code;
    uint32_t width = listings->idioms.address_width;
    if (!width || lister->spare[code->opcode] >= 0 || code->operand_count < 2 + width ||
        !has_flag(lister->function, code, OPCODE_LOADS) || spill_slot_operand(code))
        return;
    vector_extend(&lister->unfolded, code->opcode + 1);
    if (!lister->unfolded.items[code->opcode])
        lister->unfolded.items[code->opcode] = 1 + find_unfolded(target, code->opcode);
    uint32_t base = lister->unfolded.items[code->opcode] - 1;
    if (!base)
        return;
    uint32_t loaded = target->opcodes.items[base].operands[2].register_class;
    uint32_t reload = lister->before->variant->classes.items[loaded].reload.opcode;
    if (!reload)
        return;
    CodeAction work = *load;
    work.code.opcode = base;
    work.code.memory = NULL;
    work.code.operand_count -= width - 1;
    work.code.operands = ARENA_NEW(&listings->arena, Operand, work.code.operand_count);
    for (uint32_t index = 0; index < work.code.operand_count; index++)
        work.code.operands[index] = index == 2
                                        ? (Operand){.kind = OPERAND_LOADED}
                                        : code->operands[index + (index > 2 ? width - 1 : 0)];
    code->opcode = reload;
    code->operand_count = 1 + width;
    *++code->operands = (Operand){.kind = OPERAND_LOADED, .flags = IS_DEF};
    classify(lister, load);
    vector_push(&listing->actions, work);
}
