// Turns a JIT's function into one of ours. An instruction's operands are its defs, its uses, its op
// as text, the blocks that it leads to, and its mask.
#include "engine/analysis/units.h"
#include "engine/check/verifier.h"
#include "engine/formats/jit/jit.h"
#include "engine/formats/textbook/print.h"
#include "engine/ir/edit.h"
#include "engine/ir/naming.h"

typedef struct JitLowering {
    const JitFunction *source;
    Function *function;
    bool placed; // it is read as an answer
    Block *block;
    const JitInstruction *code;
    Numbers slots; // by the JIT's number: 1 + ours, or 0
    Error *error;
    bool failed;
} JitLowering;

static void print_instruction(Text *text, const Function *function, const Instruction *instruction,
                              Detail detail) {
    (void)detail;
    const char *op = instruction->opcode == OP_COPY ? "copy"
                     : is_phi(instruction)          ? "phi"
                                                    : opcode_of(function, instruction)->name;
    const char *between = "";
    each_operand (operand, instruction) {
        op = operand->kind == OPERAND_TEXT ? operand->text : op;
        if (!operand_writes(operand))
            continue;
        text_add(text, between);
        print_textbook_operand(text, function, operand);
        between = ", ";
    }
    text_format(text, "%s%s", *between ? " = " : "", op);
    between = " ";
    each_operand (operand, instruction) {
        if (operand_writes(operand) || operand->kind == OPERAND_TEXT ||
            operand->kind == OPERAND_MASK)
            continue;
        text_add(text, between);
        print_textbook_operand(text, function, operand);
        between = ", ";
    }
}

static const Syntax jit_syntax = {.name = "jit",
                                  .naming = &readable_naming,
                                  .print_instruction = print_instruction,
                                  .print_label = print_textbook_label};

static void refuse(JitLowering *lowering, Location location, const char *format, const char *name) {
    if (!lowering->failed)
        fail_at(lowering->error, location, format, name);
    lowering->failed = true;
}

// The answer's own description was not used, so it may name what the problem's lacks.
static uint32_t look_up(JitLowering *lowering, const NameTable *table, const char *name) {
    uint32_t number = names_find(table, name, strlen(name));
    if (number == NAME_ABSENT)
        refuse(lowering, lowering->code->location,
               "the problem has no %s; the two files must agree on all but places and moves",
               string_starts_with(name, "shape_") ? "instruction like this" : name);
    return number == NAME_ABSENT ? 1 : number;
}

static Register machine_register(JitLowering *lowering, const char *name) {
    return look_up(lowering, &lowering->function->target->register_names, name);
}

static Operand block_named(JitLowering *lowering, const char *name, Location location) {
    uint32_t id = names_find(&lowering->function->block_names, name, strlen(name));
    if (id == NAME_ABSENT)
        refuse(lowering, location, "there is no block %s", name);
    return block_operand(id == NAME_ABSENT ? lowering->block
                                           : lowering->function->blocks.items[id]);
}

static void add(JitLowering *lowering, uint32_t opcode, Operand *operands, uint32_t count) {
    if (!lowering->failed)
        edit_insert_new(lowering->function, lowering->block->end, opcode, operands, count)->line =
            lowering->code && !lowering->source->shares_lines ? lowering->code->location.line : 0;
}

static Register new_register(JitLowering *lowering, const char *name, const char *register_class) {
    Function *function = lowering->function;
    return edit_new_register(
        function, name,
        register_class ? look_up(lowering, &function->target->class_names, register_class) : 1);
}

static Register value_of(JitLowering *lowering, const JitOperand *operand) {
    Function *function = lowering->function;
    uint32_t count = function->virtuals.count;
    uint32_t index = names_intern(&function->register_names, operand->value, count);
    return index == count ? new_register(lowering, operand->value, operand->register_class)
                          : index | VIRTUAL_BIT;
}

static Operand place_operand(JitLowering *lowering, const JitOperand *operand) {
    JitPlace place = operand->at;
    if (place.reg || (!place.slot && operand->fixed))
        return use_of(machine_register(lowering, place.reg ? place.reg : operand->fixed), 0);
    if (!place.slot)
        refuse(lowering, lowering->code->location, "%s has no place: give it an \"at\"",
               operand->value);
    vector_extend(&lowering->slots, place.slot + 1);
    uint32_t *slot = &lowering->slots.items[place.slot];
    if (!*slot) {
        lowering->function->next_stack_number = place.slot - 1;
        *slot = 1 + edit_new_spill_slot(lowering->function, 8, 8);
    }
    return (Operand){.kind = OPERAND_STACK, .number = *slot - 1};
}

static void add_move(JitLowering *lowering, Operand to, Operand from) {
    const NameTable *opcodes = &lowering->function->target->opcode_names;
    if (from.kind == OPERAND_STACK) {
        Register loaded = register_in(&to) ? to.reg : new_register(lowering, NULL, NULL);
        add(lowering, look_up(lowering, opcodes, "reload"), (Operand[]){def_of(loaded, 0), from},
            2);
        from = use_of(loaded, 0);
    } else if (register_in(&to)) {
        add(lowering, OP_COPY, (Operand[]){def_of(to.reg, 0), from}, 2);
    }
    if (to.kind == OPERAND_STACK)
        add(lowering, look_up(lowering, opcodes, "spill"), (Operand[]){from, to}, 2);
}

// Where the operand's value is, around its instruction.
static Operand home_of(JitLowering *lowering, const JitOperand *operand) {
    return lowering->placed ? place_operand(lowering, operand)
                            : use_of(value_of(lowering, operand), 0);
}

// A fixed operand is copied to or from its register, and one in a slot goes through a temporary.
static void add_work(JitLowering *lowering, const JitBlock *block) {
    const JitInstruction *code = lowering->code;
    const Target *target = lowering->function->target;
    OWNED Operands operands = {0}, homes = {0};
    vector_each (const JitOperand, operand, &code->operands) {
        Operand home = home_of(lowering, operand);
        Register reg =
            home.kind == OPERAND_STACK ? new_register(lowering, NULL, operand->register_class)
            : operand->fixed && !lowering->placed ? machine_register(lowering, operand->fixed)
                                                  : home.reg;
        if (!operand->is_def && reg != register_in(&home))
            add_move(lowering, use_of(reg, 0), home);
        vector_push(&homes, home);
        vector_push(&operands, operand->is_def ? def_of(reg, 0) : use_of(reg, 0));
        vector_last(&operands).flags |= operand->early ? IS_EARLY_CLOBBER : 0;
    }
    vector_push(&operands, (Operand){.kind = OPERAND_TEXT, .text = code->op});
    for (uint32_t index = 0; code->kind == JIT_BRANCH && index < block->successors.count; index++)
        vector_push(&operands,
                    block_named(lowering, block->successors.items[index], block->location));
    if (code->mask)
        vector_push(&operands,
                    (Operand){.kind = OPERAND_MASK,
                              .number = look_up(lowering, &target->mask_names, code->mask)});
    add(lowering, look_up(lowering, &target->opcode_names, code->opcode), operands.items,
        operands.count);
    for (uint32_t index = 0; index < homes.count; index++) {
        Register reg = operands.items[index].reg;
        if (code->operands.items[index].is_def && reg != register_in(&homes.items[index]))
            add_move(lowering, homes.items[index], use_of(reg, 0));
    }
}

static void add_phi(JitLowering *lowering) {
    OWNED Operands operands = {0};
    vector_each (const JitOperand, operand, &lowering->code->operands) {
        Register reg = value_of(lowering, operand);
        vector_push(&operands, operand->is_def ? def_of(reg, 0) : use_of(reg, 0));
        if (!operand->is_def)
            vector_push(&operands, block_named(lowering, operand->from, lowering->code->location));
    }
    add(lowering, OP_PHI, operands.items, operands.count);
}

// The answer's moves must do the work of the PHIs, so it has none.
static void add_block(JitLowering *lowering, const JitBlock *block) {
    vector_each (const JitInstruction, code, &block->instructions) {
        lowering->code = code;
        if (code->kind == JIT_COPY || (code->kind == JIT_MOVE && lowering->placed)) {
            Operand from = home_of(lowering, &code->operands.items[1]);
            add_move(lowering, home_of(lowering, code->operands.items), from);
        } else if (code->kind == JIT_PHI && !lowering->placed) {
            add_phi(lowering);
        } else if (code->kind < JIT_COPY) {
            add_work(lowering, block);
        }
    }
    lowering->code = NULL;
    each_item (const char *, name, &block->successors) {
        Operand to = block_named(lowering, name, block->location);
        if (!block_has_successor(lowering->block, to.block))
            edit_add_edge(lowering->function, lowering->block, to.block,
                          CERTAIN / block->successors.count);
        if (block->successors.count == 1)
            add(lowering, lowering->function->target->jump, &to, 1);
    }
}

bool jit_lower(Module *module, uint32_t index, Function **made, Error *error) {
    const ModuleFunction *listed = &module->functions.items[index];
    Function *function = *made = function_new(listed->name, module->target, &jit_syntax);
    JitLowering lowering = {listed->source, function, module->options.machine != NULL,
                            .error = error};
    function->file = module->file;
    function->line = listed->line;
    vector_each (const JitBlock, block, &lowering.source->blocks) {
        Block *new = edit_new_block(function, NULL, function->next_block_number);
        new->name = block->name;
        if (names_intern(&function->block_names, block->name, new->id) != new->id)
            refuse(&lowering, block->location, "there is already a block %s", block->name);
    }
    lowering.block = function->first->block;
    vector_each (const JitBlock, block, &lowering.source->blocks) {
        add_block(&lowering, block);
        lowering.block = lowering.block->end->block;
    }
    vector_free(&lowering.slots);
    if (lowering.failed)
        return false;
    complete_live_ins(function);
    return lowering.placed || verify_input(function, error);
}
