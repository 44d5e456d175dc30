// A dump's virtual registers are the function's of the same names. These are the steps for those
// that change class, and for those that others replace.
#include "engine/llvm/log/replay.h"

#include "engine/ir/edit.h"

#include <string.h>

#define SLOT_PREFIX "%stack."

// No observer hears of a new register until a step puts it in the code.
Register adopt_register(Replay *replay, const VirtualRegister *fresh) {
    Function *function = replay->function;
    size_t length = strlen(fresh->name);
    uint32_t index = names_find(&replay->register_names, fresh->name, length);
    if (index != NAME_ABSENT)
        return index | VIRTUAL_BIT;
    Reporter *reporter = function->reporter;
    function->reporter = NULL;
    Register reg = edit_new_register(function, fresh->name, fresh->register_class);
    function->reporter = reporter;
    virtual_of(function, reg)->type = replay_keep(replay, fresh->type);
    names_set(&replay->register_names, virtual_of(function, reg)->name, length, virtual_index(reg));
    return reg;
}

void introduce_registers(Replay *replay, const Instruction *model) {
    each_operand (operand, model) {
        if (!is_virtual(register_in(operand)) ||
            bits_has(&replay->introduced, virtual_index(operand->reg)))
            continue;
        bits_add(&replay->introduced, virtual_index(operand->reg));
        edit_placement(replay->function, operand->reg);
    }
}

// The frame objects that an allocator adds are spill slots.
static void adopt_slots(Replay *replay) {
    Function *function = replay->function;
    // A watched allocator's slots are made before any dump gives their sizes.
    for (uint32_t number = 0;
         replay->place->events && number < MINIMUM(replay->slots.count, replay->dump.objects.count);
         number++) {
        uint32_t slot = replay->slots.items[number];
        if (!slot)
            continue;
        function->spill_slots.items[slot - 1].size = replay->dump.objects.items[number].size;
        function->spill_slots.items[slot - 1].alignment =
            replay->dump.objects.items[number].alignment;
    }
    for (uint32_t number = replay->slots.count; number < replay->dump.objects.count; number++) {
        const FrameObject *object = &replay->dump.objects.items[number];
        bool spills = replay->announced != replay->place &&
                      (is_allocator(replay->place) || is_rewriter(replay->place));
        function->next_stack_number = number;
        vector_push(&replay->slots,
                    spills ? edit_new_spill_slot(function, object->size, object->alignment) + 1
                           : 0);
    }
}

static void adopt_slot_operand(const Replay *replay, Operand *operand) {
    if (operand->kind != OPERAND_TEXT || !string_starts_with(operand->text, SLOT_PREFIX))
        return;
    char *end;
    unsigned long number = strtoul(operand->text + strlen(SLOT_PREFIX), &end, 10);
    if (!*end && number < replay->slots.count && replay->slots.items[number])
        *operand = (Operand){.kind = OPERAND_STACK, .number = replay->slots.items[number] - 1};
}

void adopt_operands(Replay *replay, const Function *code) {
    OWNED Register *adopted = memory_allocate(code->virtuals.count, sizeof *adopted);
    each_virtual (reg, code)
        adopted[virtual_index(reg)] = adopt_register(replay, virtual_of(code, reg));
    each_entry (entry, code) {
        each_operand (operand, entry) {
            adopt_slot_operand(replay, operand);
            if (!is_virtual(register_in(operand)))
                continue;
            operand->reg = adopted[virtual_index(operand->reg)];
            if (!entry->debug)
                bits_add(&replay->mentioned, virtual_index(operand->reg));
        }
    }
}

void adopt_registers(Replay *replay) {
    adopt_slots(replay);
    bits_clear(&replay->mentioned);
    adopt_operands(replay, replay->dump.code);
}

void replay_classes(Replay *replay) {
    Function *function = replay->function;
    uint32_t count = 0;
    vector_each (const VirtualRegister, fresh, &replay->dump.code->virtuals) {
        Register reg = adopt_register(replay, fresh);
        VirtualRegister *virtual = virtual_of(function, reg);
        if (!fresh->register_class || fresh->register_class == virtual->register_class)
            continue;
        replay_announce(replay, replay->place);
        if (!count++)
            explain_heading(function, "register\twas\tis");
        explain_about_register(function, reg);
        explain_row(function, "{r}\t{c}\t{c}", reg, virtual->register_class, fresh->register_class);
        virtual->type = replay_keep(replay, fresh->type);
        edit_set_class(function, reg, fresh->register_class);
    }
    if (count)
        explain(function, STEP_RECLASS, OBSERVED, "LLVM changes the class of {n register}.", count);
}

// The substitutions for one register that is gone from the dump.
typedef struct Rename {
    const Substitution *first, *end;
} Rename;

static Rename rename_at(const Replay *replay, const Substitution *first) {
    Rename rename = {first, first};
    while (rename.end < replay->substitutions.items + replay->substitutions.count &&
           rename.end->from == first->from)
        rename.end++;
    return rename;
}

// The copies that the join leaves with nothing to do.
static uint32_t remove_joined_copies(Replay *replay, Register from, Register into, bool listed) {
    Function *function = replay->function;
    OWNED Instructions copies = {0};
    const Instructions *use_list = register_uses(function, from);
    vector_each (Instruction *, user, use_list) {
        const Operand *operands = (*user)->operands;
        if ((*user)->opcode == OP_COPY && bits_has(&replay->lost, (*user)->id) &&
            family_of(replay, operands[0].reg) == family_of(replay, into) &&
            family_of(replay, operands[1].reg) == family_of(replay, into))
            vector_push(&copies, *user);
    }
    vector_each (Instruction *, copy, &copies) {
        if (listed)
            explain_note(function, "`{}` goes.", *copy);
        explain_about(function, *copy);
        edit_remove(function, *copy);
    }
    return copies.count;
}

// Returns the registers that take its place.
static Numbers substitute(Replay *replay, Rename rename) {
    Function *function = replay->function;
    Numbers replacements = {0};
    OWNED Bits listed = {0};
    for (const Substitution *change = rename.first; change < rename.end; change++) {
        Operand operand = replay->fresh.heads.items[change->place]->operands[change->operand];
        operand.text = replay_keep(replay, operand.text);
        introduce_registers(replay, &(Instruction){.operands = &operand, .operand_count = 1});
        edit_operand(function, kept_as(replay, change->place), change->operand, operand);
        explain_about(function, kept_as(replay, change->place));
        uint32_t bit = virtual_index(change->to) * 2 + is_virtual(change->to);
        if (!bits_has(&listed, bit))
            vector_push(&replacements, change->to);
        bits_add(&listed, bit);
    }
    return replacements;
}

static void replay_rename(Replay *replay, Rename rename, bool alone) {
    enum { MOST_NAMED = 6 };
    Function *function = replay->function;
    Register from = rename.first->from;
    explain_about_register(function, from);
    OWNED Numbers replacements = substitute(replay, rename);
    Register into = replacements.items[0];
    bool made_for_it = is_virtual(into) && virtual_of(function, into)->parent == from;
    bool joins = replacements.count == 1 && is_virtual(into) && !made_for_it;
    uint32_t copies = joins ? remove_joined_copies(replay, from, into, alone) : 0;
    if (joins) {
        edit_placement(function, from);
        virtual_of(function, from)->merged_into = into;
    }
    WordList list = {.most = MOST_NAMED};
    each_item (Register, reg, &replacements) {
        list_add(function, &list, "{r}", reg);
        if (alone && list.count <= list.most)
            explain_about_register(function, reg);
    }
    const char *names = list_phrase(function, &list);
    if (!alone)
        explain_row(function, "{r}\t{}", from, names);
    else if (copies)
        explain(function, STEP_JOIN, OBSERVED, "LLVM joins {r} into {r}, and removes {n copy}.",
                from, into, copies);
    else if (made_for_it && replacements.count > 1)
        explain(function, STEP_SPLIT, OBSERVED, "LLVM splits {r} into {}.", from, names);
    else
        explain(function, STEP_RENAME, OBSERVED, "LLVM replaces {r} with {}.", from, names);
}

void replay_renames(Replay *replay) {
    Function *function = replay->function;
    OWNED VECTOR(Rename) renames = {0};
    const Substitution *at = replay->substitutions.items;
    for (uint32_t done = 0; done < replay->substitutions.count;) {
        Rename rename = rename_at(replay, at + done);
        if (!bits_has(&replay->mentioned, virtual_index(rename.first->from)))
            vector_push(&renames, rename);
        done = (uint32_t)(rename.end - at);
    }
    uint32_t group = changes_per_step(replay, renames.count);
    for (uint32_t first = 0; first < renames.count && replay_goes_on(replay); first += group) {
        uint32_t count = MINIMUM(group, renames.count - first);
        replay_announce(replay, replay->place);
        if (count > 1)
            explain_heading(function, "register\treplaced with");
        for (uint32_t index = first; index < first + count; index++)
            replay_rename(replay, renames.items[index], count == 1);
        if (count > 1)
            explain(function, STEP_RENAME, OBSERVED, "LLVM replaces {n register} with others.",
                    count);
    }
}
