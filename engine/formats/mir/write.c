// Writes a function as a MIR document that llc reads.
#include "engine/analysis/intervals.h"
#include "engine/analysis/obstacles.h"
#include "engine/formats/mir/machine.h"
#include "engine/formats/mir/mend.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static void write_list(Text *text, const char *key, const char *items) {
    text_add(text, key);
    text_add(text, *items ? ":\n" : ": []\n");
    text_add(text, items);
}

// Named registers are declared by the class at their defs.
static void write_registers(Text *text, Function *function) {
    OWNED Text items = {0};
    each_virtual (reg, function) {
        const VirtualRegister *virtual = virtual_of(function, reg);
        if (!isdigit((unsigned char)virtual->name[1]) || !register_uses(function, reg)->count)
            continue;
        text_format(&items, "  - { id: %s, class: %s", virtual->name + 1,
                    virtual->register_class ? class_of(function, reg)->name : "_");
        if (virtual->preferred)
            text_format(&items, ", preferred-register: '$%s'",
                        physical_of(function, virtual->preferred)->name);
        text_add(&items, " }\n");
    }
    write_list(text, "registers", text_string(&items));
}

static void write_stack(Text *text, const Function *function) {
    OWNED Text items = {0};
    write_stack_objects(&items, function);
    vector_each (SpillSlot, slot, &function->spill_slots)
        if (slot->size)
            text_format(&items, "  - { id: %u, type: spill-slot, size: %u, alignment: %u }\n",
                        slot->number, slot->size, slot->alignment);
    write_list(text, "stack", text_string(&items));
}

static void write_jump_tables(Text *text, const Function *function, const MirKept *kept) {
    if (!kept->jump_table_kind)
        return;
    text_format(text, "jumpTable:\n  kind: %s\n  entries:%s\n", kept->jump_table_kind,
                function->jump_tables.count ? "" : " []");
    vector_each (JumpTable, table, &function->jump_tables) {
        text_format(text, "    - id: %u\n      blocks: [", table->number);
        vector_each (Block *, block, &table->blocks)
            text_format(text, "%s '%%%s'", block == table->blocks.items ? "" : ",", (*block)->name);
        text_add(text, " ]\n");
    }
}

static void write_probability(Text *text, uint32_t probability) {
    char written[] = "(0x00000000)";
    for (char *digit = strchr(written, ')'); probability; probability >>= 4)
        *--digit = "0123456789abcdef"[probability & 15];
    text_add(text, written);
}

static void write_block_lists(Text *text, const Function *function, const Block *block) {
    if (block->successors.count || block_falls_through(function, block)) {
        text_add(text, "    successors:");
        vector_each (Edge, edge, &block->successors) {
            text_add(text, edge == block->successors.items ? " %" : ", %");
            text_add(text, edge->block->name);
            if (block->has_probabilities)
                write_probability(text, edge->probability);
        }
        text_add_character(text, '\n');
    }
    vector_each (LiveIn, live_in, &block->live_ins) {
        text_add(text, live_in == block->live_ins.items ? "    liveins: " : ", ");
        print_register(text, function, live_in->reg);
        if (live_in->lanes != ALL_LANES)
            text_format(text, ":0x%016" PRIX64, live_in->lanes);
    }
    text_add(text, block->live_ins.count ? "\n" : "");
}

// Whether a def of a virtual register is marked dead, and is so no longer.
static bool lives_on(Function *function, const Instruction *instruction, const Operand *def) {
    return def->flags & IS_DEAD && is_virtual(register_in(def)) &&
           live_at_slot(function, def->reg, slot_at(instruction, SLOT_DEAD));
}

static void write_asm_goto(Text *text, const Function *function, const Instruction *instruction,
                           const Bits *addressed) {
    SCRATCH Arena arena = {0};
    Instruction copy = *instruction;
    copy.operands = arena_copy(&arena, copy.operands, copy.operand_count * sizeof(Operand));
    each_operand (operand, &copy) {
        if (operand->kind != OPERAND_BLOCK || !bits_has(addressed, operand->block->id))
            continue;
        Text address = {0};
        write_block_address(&address, function, operand->block);
        *operand = (Operand){.kind = OPERAND_TEXT, .text = text_keep(&address, &arena)};
    }
    mir_syntax.print_instruction(text, function, &copy, PRINT_FULL);
}

static void write_instruction(Text *text, Function *function, Instruction *instruction,
                              const Bits *addressed, bool allocated) {
    // llc never allocates a DBG_PHI's register, and then crashes on it.
    if (instruction->opcode == OP_DBG_PHI && instruction->operand_count &&
        is_virtual(register_in(instruction->operands)) && !instruction->line)
        return;
    // Passes do not keep these hints true, and LLVM does without them.
    each_operand (operand, instruction)
        operand->flags &=
            (uint16_t) ~(IS_KILLED | (lives_on(function, instruction, operand) ? IS_DEAD : 0));
    text_add(text, instruction->bundled ? "      " : "    ");
    if (instruction->opcode == OP_INLINEASM_BR)
        write_asm_goto(text, function, instruction, addressed);
    else if (allocated)
        write_with_implicit_defs(text, function, instruction);
    else
        mir_syntax.print_instruction(text, function, instruction, PRINT_FULL);
    if (instruction->bundled != instruction->next->bundled)
        text_add(text, instruction->bundled ? "\n    }" : " {");
    text_add_character(text, '\n');
}

// The ids of the blocks that an asm goto is to name by address. LLVM 14 does that itself.
static Bits labels_to_address(const Function *function) {
    Bits labels = {0};
    each_entry (entry, function)
        each_operand (operand, entry)
            if (entry->opcode == OP_INLINEASM_BR && operand->kind == OPERAND_BLOCK &&
                label_needs_address(operand->block))
                bits_add(&labels, operand->block->id);
    return labels;
}

static void write_body(Text *text, Function *function, bool has_ir) {
    bool allocated = function->virtuals.count && !has_virtual_registers(function);
    OWNED Bits addressed = has_ir && allocated ? labels_to_address(function) : (Bits){0};
    text_add(text, "body: |\n");
    each_block (block, function) {
        text_add(text, block->label == function->first ? "  " : "\n  ");
        mir_syntax.print_label(text, function, block, PRINT_FULL);
        if (bits_has(&addressed, block->id)) {
            text_truncate(text, text->length - strlen("):"));
            text_add(text, ", ir-block-address-taken ");
            write_ir_block(text, block);
            text_add(text, "):");
        }
        text_add_character(text, '\n');
        write_block_lists(text, function, block);
        each_instruction (instruction, block)
            write_instruction(text, function, instruction, &addressed, allocated);
    }
}

static void write_ir(Text *text, const Module *module, const Function *function) {
    const Span *ir = module->source;
    const MirDocument *alone = NULL;
    vector_each (const ModuleFunction, listed, &module->functions)
        if (module->options.function && !strcmp(listed->name, function->name))
            alone = listed->source;
    text_add(text, "--- ");
    if (alone && alone->definition.start)
        write_ir_for_one(text, *ir, alone);
    else
        text_add_bytes(text, ir->start, span_length(*ir));
    text_add(text, "...\n");
}

void mir_write(Text *text, const Module *module, Function *function, bool first) {
    const Span *ir = module->source;
    const MirKept *kept = function->source;
    if (first && module->llc.length)
        text_format(text, "# For %.*s: another version of llc may not read this.\n",
                    (int)strcspn(module->llc.bytes, "\r\n"), module->llc.bytes);
    if (first)
        mir_write_run_lines(text, module);
    if (first && function->tracks_lanes != module->target->tracks_lanes)
        text_format(text, "# .lanes %s\n", function->tracks_lanes ? "on" : "off");
    if (first && ir->start)
        write_ir(text, module, function);
    text_add(text, "---\n");
    text_add(text, kept->keys);
    write_registers(text, function);
    write_list(text, "liveins", kept->live_ins);
    write_stack(text, function);
    write_jump_tables(text, function, kept);
    write_body(text, function, ir->start);
    text_add(text, "...\n");
}
