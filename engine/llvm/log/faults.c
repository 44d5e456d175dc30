// Faults that one dump shows alone.
#include "engine/llvm/log/faults.h"

#include "engine/analysis/intervals.h"

#include <string.h>

void find_second_def(const Replay *replay, Fault *fault) {
    Function *function = replay->function;
    OWNED const Instruction **defs = memory_allocate(function->virtuals.count, sizeof(void *));
    each_entry (entry, function) {
        each_operand (operand, entry) {
            if (fault->line || !operand_writes(operand) || !is_virtual(operand->reg) ||
                entry->opcode == OP_BUNDLE)
                continue;
            const Instruction **first = &defs[virtual_index(operand->reg)];
            if (*first && *first != entry)
                report_fault(fault, function, entry, "verifier",
                             "the code is in SSA form, but `{}` defines {r} too", *first,
                             operand->reg);
            *first = entry;
        }
    }
}

// Defs that are yet to come

// The dump after the pass that ends instruction selection, or NULL.
static const DumpPlace *end_of_selection(const DumpPlaces *places) {
    vector_each (const DumpPlace, place, places)
        if (!place->before && !strcmp(place->pass, "finalize-isel"))
            return place;
    return NULL;
}

static void keep_defined(const Replay *replay, const DumpPlace *place, Bits *indexes) {
    Dump later;
    Error unread;
    OWNED Bits defined = {0};
    bool read = dump_read(replay->module, replay->function->name, place, &later, &unread);
    each_entry (entry, later.code) {
        each_operand (operand, entry) {
            if (!read || !operand_writes(operand) || !is_virtual(operand->reg))
                continue;
            const char *name = virtual_of(later.code, operand->reg)->name;
            uint32_t index = names_find(&replay->register_names, name, strlen(name));
            if (index != NAME_ABSENT && bits_has(indexes, index))
                bits_add(&defined, index);
        }
    }
    bits_copy(indexes, &defined);
    dump_free(&later);
}

// Selection may leave the def of the PIC base to a pass of its own, and LLVM verifies nothing
// until that has run. If the log does not go so far, any register might be that one, but for those
// of a described target that are not in x86's class for it.
void find_awaited_defs(const Replay *replay, Bits *awaited) {
    Function *function = replay->function;
    const DumpPlace *end = end_of_selection(replay->places), *first = replay->places->items;
    if (end ? replay->place >= end : !strstr(first->pass, "isel") || replay->place > first + 1)
        return;
    each_virtual (reg, function) {
        const Interval *interval = interval_of(function, reg);
        if (interval->undefined_read && !interval->main.values.count &&
            (end || !function->target->described || strstr(class_of(function, reg)->name, "_nosp")))
            bits_add(awaited, virtual_index(reg));
    }
    if (end && awaited->count)
        keep_defined(replay, end, awaited);
}

// Masks

GuessedMasks suspend_guessed_masks(Function *function) {
    Target *target = function->target;
    OWNED Bits numbers = {0};
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_MASK && operand->number != target->usual_mask)
                bits_add(&numbers, operand->number);
    GuessedMasks masks = {0};
    bits_each (number, &numbers) {
        Mask *mask = &target->masks.items[number];
        // One that the log lists in full has that listing for its name.
        if (*mask->name == '<')
            continue;
        vector_push(&masks, (GuessedMask){mask, mask->preserved});
        mask->preserved = (Bits){0};
        for (Register reg = 1; reg < target->registers.count; reg++)
            bits_add(&mask->preserved, reg);
    }
    return masks;
}

void restore_guessed_masks(GuessedMasks *masks) {
    vector_each (GuessedMask, guessed, masks) {
        vector_free(&guessed->mask->preserved);
        guessed->mask->preserved = guessed->preserved;
    }
    vector_free(masks);
}

// Physical registers that hold nothing

Register followed_register(const Function *function, const Operand *operand) {
    Register reg = register_in(operand);
    return is_physical(reg) && physical_of(function, reg)->known && !is_reserved(function, reg) &&
                   !physical_of(function, reg)->constant
               ? reg
               : 0;
}

void add_units_of(const Function *function, Register reg, Bits *units) {
    each_unit (unit, function, reg)
        bits_add(units, unit->unit);
}

static bool has_any_unit(const Function *function, Register reg, const Bits *units) {
    each_unit (unit, function, reg)
        if (bits_has(units, unit->unit))
            return true;
    return false;
}

void keep_preserved(const Function *function, const Mask *mask, Bits *units) {
    OWNED Bits preserved = {0};
    bits_each (reg, &mask->preserved)
        add_units_of(function, reg, &preserved);
    bits_each (unit, units)
        if (!bits_has(&preserved, unit))
            bits_remove(units, unit);
}

static void apply_defs(const Function *function, const Instruction *instruction, Bits *holding) {
    const Mask *mask = instruction_mask(function, instruction);
    if (mask && mask->known)
        keep_preserved(function, mask, holding);
    each_operand (operand, instruction)
        if (operand_writes(operand) && is_physical(operand->reg))
            add_units_of(function, operand->reg, holding);
}

void find_undefined_physical(Function *function, Bits *given, bool learn, Fault *fault) {
    OWNED Bits holding = {0};
    each_block (block, function) {
        bits_clear(&holding);
        vector_each (const LiveIn, live_in, &block->live_ins)
            add_units_of(function, live_in->reg, &holding);
        each_instruction (instruction, block) {
            each_operand (operand, instruction) {
                Register reg = instruction->debug ? 0 : followed_register(function, operand);
                if (!reg || fault->line || !operand_reads(operand) ||
                    has_any_unit(function, reg, &holding) || has_any_unit(function, reg, given))
                    continue;
                if (learn)
                    add_units_of(function, reg, given);
                else
                    report_fault(
                        fault, function, instruction, "verifier",
                        "{r} is read here, but it is not live into the block, and nothing since "
                        "the block's start or the last call defines it",
                        reg);
            }
            apply_defs(function, instruction, &holding);
        }
    }
}
