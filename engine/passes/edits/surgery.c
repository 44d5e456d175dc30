// The cuts and stitches that the edits of the graph are made of.
#include "engine/analysis/units.h"
#include "engine/ir/edit.h"
#include "engine/ir/naming.h"
#include "engine/passes/edges.h"
#include "engine/passes/edits/editor.h"
#include "engine/target/teaching.h"

#include <string.h>

// Branches

Instruction *append_operation(Function *function, Block *block, uint32_t operation,
                              Operand *operands, uint32_t count) {
    uint32_t opcode = teaching_opcode(function->target, operation);
    return edit_insert_new(function, block->end, opcode, operands, count);
}

void append_jump(Editor *editor, Block *block, Block *to) {
    append_operation(editor->function, block, DO_JUMP, (Operand[]){block_operand(to)}, 1);
    vector_push(&editor->pinned, block);
}

void pin_exit(Editor *editor, Block *block) {
    if (block_falls_through(editor->function, block))
        append_jump(editor, block, block->end->block);
}

void unpin_exits(Editor *editor) {
    Function *function = editor->function;
    while (editor->pinned.count) {
        const Block *block = vector_pop(&editor->pinned);
        Instruction *last = block->end->previous;
        if (!block->removed && last->opcode == function->target->jump &&
            last->operands[0].block == block->end->block)
            edit_remove(function, last);
    }
}

void finish_surgery(Editor *editor) {
    Function *function = editor->function;
    unpin_exits(editor);
    // A new block lacks even the live-ins that only pass through it, so all are found anew.
    each_block (block, function)
        if (block->live_ins.count)
            edit_set_live_ins(function, block, block->live_ins.items, 0);
    complete_live_ins(function);
}

void remove_branches(Function *function, const Block *block) {
    for (Instruction *at = block_first_terminator(function, block); at != block->end; at = at->next)
        edit_remove(function, at);
}

void retarget(Editor *editor, Block *from, Block *old_to, Block *new_to) {
    Function *function = editor->function;
    pin_exit(editor, from);
    redirect_branches(function, from, old_to, new_to);
    edit_redirect_edge(function, from, old_to, new_to);
}

// Blocks and instructions

Block *new_block(Function *function, Block *previous, const Block *model, const char *suffix) {
    const char *stem = arena_format(&function->arena, "%s.%s", model->name, suffix);
    Block *block = edit_new_block(function, previous, function->next_block_number);
    block->name = naming_numbered(function, &function->block_names, stem, 0);
    return block;
}

Instruction *append_copy_of(Function *function, Block *block, const Instruction *original) {
    Instruction model = *original;
    model.origin = NULL;
    return edit_insert(function, block->end, &model);
}

Operand new_version(Function *function, const Instruction *def) {
    Operand version = def->operands[0];
    OWNED char *stem = memory_string(virtual_of(function, version.reg)->name);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem && !dot[1 + strspn(dot + 1, "0123456789")])
        *dot = '\0';
    version.reg = edit_new_register(
        function, naming_numbered(function, &function->register_names, stem, 1), TEACHING_CLASS);
    return version;
}

// PHIs

Operand phi_source(const Instruction *phi, const Block *from) {
    const Operand *source = &phi->operands[1];
    while (source[1].block != from)
        source += 2;
    return *source;
}

void add_phi_source(Operands *sources, Operand source, Block *from) {
    vector_push(sources, source);
    vector_push(sources, block_operand(from));
}

// Keeps the PHI's first operands, and adds the sources, which it frees.
static void set_sources(Function *function, Instruction *phi, uint32_t kept, Operands *sources) {
    OWNED Operands operands = {0};
    for (uint32_t index = 0; index < kept + sources->count; index++)
        vector_push(&operands, index < kept ? phi->operands[index] : sources->items[index - kept]);
    Instruction model = *phi;
    model.operands = operands.items;
    model.operand_count = operands.count;
    if (operands.count == 1)
        model.opcode = teaching_opcode(function->target, DO_UNDEFINED);
    edit_replace(function, phi, &model);
    vector_free(sources);
}

void phi_set_sources(Function *function, Instruction *phi, Operands *sources) {
    set_sources(function, phi, 1, sources);
}

void phi_add_source(Function *function, Instruction *phi, Operand source, Block *from) {
    Operands added = {0};
    add_phi_source(&added, source, from);
    set_sources(function, phi, phi->operand_count, &added);
}

void phis_drop_lost_sources(Function *function, const Block *block) {
    each_phi (phi, block) {
        OWNED Operands kept = {0};
        for (uint32_t index = 1; index < phi->operand_count; index += 2)
            if (block_has_successor(phi->operands[index + 1].block, block))
                add_phi_source(&kept, phi->operands[index], phi->operands[index + 1].block);
        if (kept.count + 1 < phi->operand_count)
            phi_set_sources(function, phi, &kept);
    }
}

void phis_copy_source(Function *function, const Block *block, const Block *original, Block *clone) {
    each_phi (phi, block)
        phi_add_source(function, phi, phi_source(phi, original), clone);
}

// What the edges bring to the PHI, by way of a new PHI in `middle` if they differ.
static Operand gather_sources(Function *function, const Instruction *phi, const Blocks *from,
                              Block *middle) {
    Operand first = phi_source(phi, from->items[0]);
    bool same = true;
    vector_each (Block *, block, from)
        same &= phi_source(phi, *block).reg == first.reg;
    if (same)
        return first;
    Operand result = new_version(function, phi);
    Operands sources = {0};
    vector_each (Block *, block, from)
        add_phi_source(&sources, phi_source(phi, *block), *block);
    phi_set_sources(function, append_operation(function, middle, OP_PHI, &result, 1), &sources);
    return use_of(result.reg, 0);
}

Block *gather_edges(Editor *editor, const Blocks *from, Block *to, Block *previous,
                    const char *suffix) {
    Function *function = editor->function;
    pin_exit(editor, previous);
    Block *middle = new_block(function, previous, to, suffix);
    each_phi (phi, to)
        phi_add_source(function, phi, gather_sources(function, phi, from, middle), middle);
    append_jump(editor, middle, to);
    edit_add_edge(function, middle, to, CERTAIN);
    vector_each (Block *, block, from)
        retarget(editor, *block, to, middle);
    phis_drop_lost_sources(function, to);
    return middle;
}
