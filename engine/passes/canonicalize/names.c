// Blocks are numbered in layout order. A register is named by a hash of its first def, not counted,
// so that one instruction more changes few other names.
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/canonicalize/canonicalize.h"

#include <string.h>

typedef struct Namer {
    Function *function;
    Numbers opcodes; // by virtual index: a hash of the opcode of its only def, or 0
    Numbers uses;    // by the hash in a name: how many registers have it
    Bits named;
} Namer;

enum { NAME_HASHES = 0x10000 };

uint32_t hash_number(uint32_t hash, uint64_t number) {
    uint64_t mixed = ((uint64_t)hash * 0x100000001U ^ number) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    return (uint32_t)((mixed ^ mixed >> 29) * UINT64_C(0xBF58476D1CE4E5B9) >> 32);
}

// Up to any metadata, whose numbers are as accidental as those of registers.
static uint32_t hash_string(uint32_t hash, const char *string) {
    for (; string && *string && *string != '!'; string++)
        hash = hash_number(hash, (unsigned char)*string);
    return hash;
}

uint32_t hash_instruction(const Function *function, const Instruction *instruction,
                          const Numbers *values) {
    uint32_t hash = hash_string(0, opcode_of(function, instruction)->name);
    each_operand (operand, instruction) {
        Register reg = register_in(operand);
        uint32_t subregister =
            operand->kind == OPERAND_SUBREGISTER ? operand->number : operand->subregister;
        if (is_virtual(reg) && operand_writes(operand))
            hash = hash_string(hash, class_of(function, reg)->name);
        else if (is_virtual(reg))
            hash = hash_number(hash, values->items[virtual_index(reg)]);
        else if (reg)
            hash = hash_string(hash, physical_of(function, reg)->name);
        else if (operand->kind == OPERAND_IMMEDIATE)
            hash = hash_number(hash, (uint64_t)operand->immediate);
        else if (operand->kind == OPERAND_TEXT)
            hash = hash_string(hash, operand->text);
        hash = subregister
                   ? hash_string(hash, function->target->subregisters.items[subregister].name)
                   : hash;
    }
    return hash;
}

// A branch or a PHI is printed anew, with the block's new name.
static void touch_uses(Function *function) {
    each_entry (entry, function)
        for (uint32_t index = 0; index < entry->operand_count; index++)
            if (entry->operands[index].kind == OPERAND_BLOCK)
                edit_operand(function, entry, index, entry->operands[index]);
}

void rename_blocks(Canon *canon) {
    Function *function = canon->function;
    OWNED Text name = {0};
    uint32_t number = 0, renamed = 0;
    each_block (block, function) {
        text_truncate(&name, 0);
        text_format(&name, "%s%u",
                    !function->syntax->naming ? "bb."
                    : *block->name == '.'     ? ".L"
                                              : "L",
                    number);
        if (strcmp(name.bytes, block->name) != 0) {
            if (!renamed++)
                explain_heading(function, "block\tis now");
            explain_row(function, "{}\t{}", block, name.bytes);
            edit_rename_block(function, block, name.bytes, number);
        }
        number++;
    }
    function->next_block_number = number;
    if (!renamed)
        return;
    touch_uses(function);
    explain(function, STEP_RENAME_BLOCKS, "layout-order",
            "Number the blocks in the order in which they are laid out, which renames {n block}.",
            renamed);
}

// Returns whether it had another name.
static bool rename_one(Namer *namer, Register reg, uint32_t hash, bool first) {
    Function *function = namer->function;
    OWNED Text name = {0};
    text_format(&name, "%sv%04x", function->syntax->naming ? "" : "%", hash % NAME_HASHES);
    uint32_t uses = ++namer->uses.items[hash % NAME_HASHES];
    if (uses > 1)
        text_format(&name, "_%u", uses);
    bool differs = strcmp(name.bytes, virtual_of(function, reg)->name) != 0;
    if (differs) {
        Register fresh = edit_rename_register(function, reg, name.bytes);
        if (first)
            explain_heading(function, "register\tis now");
        explain_row(function, "{r}\t{r}", reg, fresh);
        explain_about_register(function, fresh);
        reg = fresh;
    }
    bits_add(&namer->named, virtual_index(reg));
    return differs;
}

// Those that the block defines; or else those that it names and that have no def at all.
static void rename_in_block(Namer *namer, const Block *block, bool defined) {
    Function *function = namer->function;
    uint32_t renamed = 0;
    each_instruction (instruction, block) {
        uint32_t hash = 0;
        for (uint32_t index = 0; index < instruction->operand_count; index++) {
            const Operand *operand = &instruction->operands[index];
            Register reg = register_in(operand);
            if (!is_virtual(reg) || (defined && !operand_writes(operand)) ||
                bits_has(&namer->named, virtual_index(reg)))
                continue;
            hash = hash ? hash : hash_instruction(function, instruction, &namer->opcodes);
            uint32_t opcode = namer->opcodes.items[virtual_index(reg)];
            renamed += rename_one(namer, reg, hash_number(hash, index), !renamed);
            while (namer->opcodes.count < function->virtuals.count)
                vector_push(&namer->opcodes, opcode);
        }
    }
    if (renamed)
        explain(
            function, STEP_RENAME_REGISTERS, defined ? "hash-of-def" : "no-def",
            defined
                ? "Rename {n register} of {}, each by a hash of the instruction that defines it."
                : "Rename {n register} that {} names but nothing defines.",
            renamed, block);
}

void rename_registers(Canon *canon) {
    Function *function = canon->function;
    Namer namer = {.function = function};
    vector_extend(&namer.uses, NAME_HASHES);
    each_virtual (reg, function) {
        const Instruction *def = sole_def(canon, reg);
        vector_push(&namer.opcodes, def ? hash_string(0, opcode_of(function, def)->name) : 0);
    }
    for (int defined = 1; defined >= 0; defined--)
        vector_each (Block *, block, &canon->blocks)
            rename_in_block(&namer, *block, defined);
    vector_free(&namer.opcodes, &namer.uses, &namer.named);
}
