// Turns a routine into a function for the teaching machine, a statement to an instruction as far
// as the machine allows.
#include "engine/analysis/intervals.h"
#include "engine/analysis/units.h"
#include "engine/formats/textbook/bril.h"
#include "engine/formats/textbook/inputs.h"
#include "engine/formats/textbook/outline.h"
#include "engine/ir/edit.h"
#include "engine/ir/naming.h"

#include <string.h>

typedef struct Lowering {
    const Program *program;
    const Routine *routine;
    Function *function;
    Signature *signature;
    Error *error;
    Outline outline;
    Numbers heads;       // by block id: its source block's head
    Numbers chosen;      // by register or slot: the last block with a PHI for it
    NameTable variables; // to indexes of virtual registers
    NameTable slots;     // to their numbers among the input's own
    Numbers appearances; // every register, in the order that the code first names them
    Bits named;          // the machine registers among those
    Operands operands;   // of the instruction being built
    uint32_t inputs;     // how many have been given their numbers from the routine's arrivals
    bool fetches;        // it has been given a `param` line
} Lowering;

static Register register_for(Lowering *lowering, const Term *term) {
    if (term->kind == TERM_REGISTER) {
        if (!bits_has(&lowering->named, (uint32_t)term->number))
            vector_push(&lowering->appearances, (Register)term->number);
        bits_add(&lowering->named, (uint32_t)term->number);
        return (Register)term->number;
    }
    uint32_t count = lowering->function->virtuals.count;
    uint32_t index = names_intern(&lowering->variables, term->text, count);
    if (index != count)
        return index | VIRTUAL_BIT;
    Register reg = edit_new_register(lowering->function, term->text, TEACHING_CLASS);
    names_intern(&lowering->function->register_names, term->text, 0);
    vector_push(&lowering->appearances, reg);
    return reg;
}

// An answer has the problem's callee-saved registers, and with no call they are like any other.
static bool takes_arguments_anywhere(const Lowering *lowering) {
    vector_each (const Statement, statement, &lowering->routine->statements)
        if (statement->operation == DO_CALL)
            return false;
    return lowering->program->module->options.machine && !lowering->routine->infers_parameters;
}

// All the user's names come first, so that none that is made up can take one.
static bool declare_registers(Lowering *lowering) {
    vector_each (const Term, parameter, &lowering->routine->parameters) {
        uint32_t before = lowering->appearances.count;
        Register reg = register_for(lowering, parameter);
        if (lowering->appearances.count == before)
            return fail_at(lowering->error, parameter->location, "there is already a parameter %s",
                           parameter->text);
        if (is_physical(reg) && is_callee_saved(lowering->function->target, reg) &&
            !lowering->routine->infers_parameters && !takes_arguments_anywhere(lowering))
            return fail_at(lowering->error, parameter->location,
                           "%s is callee-saved, so it cannot bring an argument; name a variable "
                           "here, and fetch it with '%s = param %u'",
                           parameter->text, parameter->text, before + 1);
    }
    OWNED TermList terms = routine_terms(lowering->routine);
    vector_each (Term *, term, &terms)
        if ((*term)->kind == TERM_NAME || (*term)->kind == TERM_REGISTER)
            register_for(lowering, *term);
    return true;
}

static const char *name_block(Lowering *lowering, const SourceBlock *source) {
    Function *function = lowering->function;
    if (source->label)
        return source->label->text;
    const Block *head = lowering->outline.blocks.items[source->head].block;
    const char *stem = head ? head->name : lowering->program->dialect->entry_label;
    return naming_numbered(function, &function->block_names, stem, 0);
}

static void make_blocks(Lowering *lowering) {
    Function *function = lowering->function;
    const SourceBlock *blocks = lowering->outline.blocks.items;
    vector_each (const SourceBlock, source, &lowering->outline.blocks)
        if (source->label)
            names_intern(&function->block_names, source->label->text, 0);
    vector_each (SourceBlock, source, &lowering->outline.blocks) {
        if (!source->reached && source->first != source->end && !lowering->routine->lowered)
            text_format(&lowering->program->module->notices,
                        "%s:%u: no path leads to this code, so it is left out\n", function->file,
                        source->first->location.line);
        if (!source->reached)
            continue;
        const char *name = name_block(lowering, source);
        source->block = edit_new_block(function, NULL, function->next_block_number);
        source->block->name = name;
        source->block->label->line = source->label ? source->label->location.line : 0;
        vector_push(&lowering->heads, source->head);
    }
    vector_each (const SourceBlock, source, &lowering->outline.blocks)
        for (uint32_t index = 0; source->reached && index < source->successors.count; index++)
            edit_add_edge(function, source->block, blocks[source->successors.items[index]].block,
                          CERTAIN / source->successors.count);
}

static Operand slot_for(Lowering *lowering, const Term *term) {
    Function *function = lowering->function;
    uint32_t number = names_intern(&lowering->slots, term->text, lowering->slots.count);
    lowering->signature->own_slots = lowering->slots.count;
    function->next_stack_number = MAXIMUM(function->next_stack_number, (uint32_t)term->number + 1);
    return (Operand){.kind = OPERAND_TEXT, .number = number, .text = term->text};
}

static Operand operand_for(Lowering *lowering, const Term *term) {
    const Outline *outline = &lowering->outline;
    switch (term->kind) {
    case TERM_NUMBER:
        return (Operand){.kind = OPERAND_IMMEDIATE, .immediate = term->number, .text = term->text};
    case TERM_LABEL:
        return (Operand){.kind = OPERAND_BLOCK,
                         .block = outline->blocks.items[outline_find(outline, term->text)].block};
    case TERM_SLOT:
        return slot_for(lowering, term);
    case TERM_FUNCTION:
    case TERM_UNKNOWN:
        return (Operand){.kind = OPERAND_TEXT, .text = term->text};
    default:
        return use_of(register_for(lowering, term), 0);
    }
}

static Operand typed_def(Register reg, const char *type) {
    Operand def = def_of(reg, 0);
    def.text = type;
    return def;
}

static Instruction *insert(Lowering *lowering, Instruction *next, uint32_t operation,
                           Operand *operands, uint32_t count, uint32_t line) {
    uint32_t opcode = teaching_opcode(lowering->function->target, operation);
    Instruction *made = edit_insert_new(lowering->function, next, opcode, operands, count);
    made->line = line;
    return made;
}

// Pushes the first values of a call, print or return, until the rest fit in the registers that
// the code leaves free. Returns the first that is not pushed.
static uint32_t push_excess(Lowering *lowering, Block *block, const Statement *statement,
                            uint32_t first) {
    bool by_hand =
        first < statement->terms.count && statement->terms.items[first].kind == TERM_PUSHED;
    first += by_hand;
    uint32_t room = teaching_register_count(lowering->function->target);
    for (uint32_t reg = room; reg; reg--)
        room -= bits_has(&lowering->named, reg);
    OWNED Numbers held = {0};
    uint32_t kept = statement->terms.count;
    for (; kept > first; kept--) {
        Operand value = operand_for(lowering, &statement->terms.items[kept - 1]);
        if (!is_virtual(register_in(&value)) || numbers_contain(&held, value.reg))
            continue;
        if (held.count == MAXIMUM(room, 1))
            break;
        vector_push(&held, value.reg);
    }
    for (uint32_t index = first; index < kept; index++) {
        Operand value = operand_for(lowering, &statement->terms.items[index]);
        insert(lowering, block->end, DO_PUSH, &value, 1, statement->location.line);
    }
    if (kept > first || by_hand)
        vector_push(&lowering->operands, (Operand){.kind = OPERAND_TEXT, .text = "..."});
    return kept;
}

static void lower_statement(Lowering *lowering, Block *block, const Statement *statement) {
    Operands *operands = &lowering->operands;
    const Term *result = &statement->result, *terms = statement->terms.items;
    uint32_t operation = statement->operation, next = 0;
    operands->count = 0;
    if (result->kind)
        vector_push(operands, typed_def(register_for(lowering, result), result->type));
    if (operation == DO_CALL)
        vector_push(operands, operand_for(lowering, &terms[next++]));
    if (operation == DO_CALL || operation == DO_PRINT || operation == DO_RETURN)
        next = push_excess(lowering, block, statement, next);
    while (next < statement->terms.count)
        vector_push(operands, operand_for(lowering, &terms[next++]));
    if (operation == DO_CALL)
        vector_push(operands, (Operand){.kind = OPERAND_MASK, .number = TEACHING_MASK});
    if ((operation == DO_CALL || operation == DO_ALLOCATE) && result->type)
        vector_push(operands,
                    (Operand){.kind = OPERAND_TEXT, .flags = IS_IMPLICIT, .text = result->type});
    Instruction *made = insert(lowering, block->end, operation, operands->items, operands->count,
                               statement->location.line);
    made->flags = statement->spelling;
}

// The block that a PHI's label stands for. An entry with no label of its own goes by "entry".
static uint32_t head_named(const Lowering *lowering, const Term *label) {
    uint32_t head = outline_find(&lowering->outline, label->text);
    bool entry = !strcmp(label->text, lowering->program->dialect->entry_label);
    return head == NAME_ABSENT && entry ? 0 : head;
}

// A PHI reads only variables, so anything else is put in a new one at the end of the predecessor.
static Operand phi_source(Lowering *lowering, const Statement *phi, Register result,
                          const Term *source, Block *from) {
    if (source && source->kind == TERM_NAME)
        return operand_for(lowering, source);
    Function *function = lowering->function;
    const char *name =
        naming_numbered(function, &function->register_names, virtual_of(function, result)->name, 1);
    Register reg = edit_new_register(function, name, TEACHING_CLASS);
    Operand operands[2] = {typed_def(reg, phi->result.type)};
    if (source)
        operands[1] = operand_for(lowering, source);
    uint32_t operation = !source                       ? DO_UNDEFINED
                         : source->kind == TERM_NUMBER ? DO_INTEGER
                         : source->kind == TERM_SLOT   ? DO_RELOAD
                                                       : OP_COPY;
    insert(lowering, block_first_terminator(function, from), operation, operands, source ? 2 : 1,
           phi->location.line);
    return use_of(reg, 0);
}

static bool leads_to(const Lowering *lowering, uint32_t head, const Block *block) {
    const SourceBlock *blocks = lowering->outline.blocks.items;
    for (uint32_t at = head; at < lowering->outline.blocks.count && blocks[at].head == head; at++)
        vector_each (const uint32_t, successor, &blocks[at].successors)
            if (blocks[*successor].block == block)
                return true;
    return false;
}

// With no labels, its sources are for the predecessors in the order of the text.
static bool is_positional(const Statement *phi) {
    return phi->terms.count && !phi->terms.items[1].kind;
}

// Maps the bytes of each label's name to the index of its source among the PHI's terms.
static bool index_sources(Lowering *lowering, const Block *block, const Statement *phi,
                          NameTable *sources) {
    uint32_t edges = block->predecessors.count;
    if (is_positional(phi))
        return phi->terms.count == 2 * edges ||
               fail_at(lowering->error, phi->location,
                       "a phi has a value for each edge, and %s has %u", block->name, edges);
    for (uint32_t index = 0; index < phi->terms.count; index += 2) {
        const Term *label = &phi->terms.items[index + 1];
        uint32_t head = head_named(lowering, label);
        if (head == NAME_ABSENT || !leads_to(lowering, head, block)) {
            if (lowering->program->dialect->loose_phis)
                continue;
            return fail_at(lowering->error, label->location,
                           head == NAME_ABSENT ? "there is no label %s to lead to %s"
                                               : "%s does not lead straight to %s",
                           label->text, block->name);
        }
        const Block *from = lowering->outline.blocks.items[head].block;
        if (from && names_intern(sources, from->name, index) != index)
            return fail_at(lowering->error, label->location, "this phi already has a value for %s",
                           label->text);
    }
    return true;
}

static bool add_phi_sources(Lowering *lowering, const Block *block, const Statement *phi,
                            const NameTable *sources) {
    Register result = lowering->operands.items[0].reg;
    vector_each (Block *, from, &block->predecessors) {
        const char *label =
            lowering->outline.blocks.items[lowering->heads.items[(*from)->id]].block->name;
        uint32_t index = is_positional(phi) ? 2 * (uint32_t)(from - block->predecessors.items)
                                            : names_find(sources, label, strlen(label));
        if (index == NAME_ABSENT && !lowering->program->dialect->loose_phis)
            return fail_at(lowering->error, phi->location,
                           "this phi has no value for the edge from %s", label);
        const Term *source = index == NAME_ABSENT ? NULL : &phi->terms.items[index];
        vector_push(&lowering->operands, phi_source(lowering, phi, result, source, *from));
        vector_push(&lowering->operands, block_operand(*from));
    }
    return true;
}

// `*top` is the first instruction after the block's PHIs.
static bool lower_phi(Lowering *lowering, Block *block, const Statement *phi, Instruction **top) {
    Function *function = lowering->function;
    uint32_t line = phi->location.line;
    if (!block->predecessors.count)
        return fail_at(lowering->error, phi->location,
                       "a phi chooses between edges, and none leads here");
    Operand home = operand_for(lowering, &phi->result);
    Register result = register_in(&home);
    // Slots and the two kinds of register are numbered apart, so they take turns.
    uint32_t key = !result               ? 3 * home.number
                   : is_physical(result) ? 3 * result + 1
                                         : 3 * virtual_index(result) + 2;
    vector_extend(&lowering->chosen, key + 1);
    if (lowering->chosen.items[key] == block->id)
        return fail_at(lowering->error, phi->location, "this block already has a phi for %s",
                       phi->result.text);
    lowering->chosen.items[key] = block->id;
    if (!is_virtual(result)) {
        Operand value = use_of(edit_new_register(function, NULL, TEACHING_CLASS), 0);
        *top = result
                   ? insert(lowering, *top, OP_COPY, (Operand[]){def_of(result, 0), value}, 2, line)
                   : insert(lowering, *top, DO_SPILL, (Operand[]){value, home}, 2, line);
        result = value.reg;
    }
    lowering->operands.count = 0;
    vector_push(&lowering->operands, typed_def(result, phi->result.type));
    OWNED NameTable sources = {0};
    bool good = index_sources(lowering, block, phi, &sources) &&
                add_phi_sources(lowering, block, phi, &sources);
    if (good)
        insert(lowering, *top, OP_PHI, lowering->operands.items, lowering->operands.count, line);
    return good;
}

static bool lower_body(Lowering *lowering, const SourceBlock *source) {
    for (const Statement *at = source->first; at != source->end; at++) {
        if (at->operation != OP_PHI)
            lower_statement(lowering, source->block, at);
        else if (at != source->first && at[-1].operation != OP_PHI)
            return fail_at(lowering->error, at->location,
                           "a phi must come before all other statements of its block");
    }
    if (source->runs_off_end)
        insert(lowering, source->block->end, DO_RETURN, NULL, 0, 0);
    return true;
}

static bool lower_phis(Lowering *lowering, const SourceBlock *source) {
    Instruction *top = source->block->label->next;
    for (const Statement *at = source->first; at != source->end && at->operation == OP_PHI; at++)
        if (!lower_phi(lowering, source->block, at, &top))
            return false;
    return true;
}

static const char *type_of(Function *function, Register reg) {
    each_user (user, function, reg)
        if (instruction_writes(user, reg))
            return user->operands[0].text;
    return NULL;
}

// Makes the next input a parameter, and returns its number; or 0 if it brings no argument.
static uint32_t add_parameter(Lowering *lowering, Parameter parameter) {
    Signature *signature = lowering->signature;
    const Numbers *numbers = &lowering->routine->arrivals.numbers;
    if (!numbers->count) {
        vector_push_in(&lowering->function->arena, &signature->parameters, parameter);
        return signature->parameters.count;
    }
    uint32_t number = numbers->items[lowering->inputs++];
    if (number == NO_ARGUMENT)
        return 0;
    signature->parameters.items[number - 1] = parameter;
    return number;
}

static uint32_t add_register_parameter(Lowering *lowering, Register reg, const char *type) {
    Text name = {0};
    print_register(&name, lowering->function, reg);
    return add_parameter(lowering, (Parameter){.name = text_keep(&name, &lowering->function->arena),
                                               .type = type,
                                               .reg = is_physical(reg) ? reg : 0});
}

static void add_slot_parameters(Lowering *lowering) {
    OWNED Operands slots = slots_read_first(lowering->function);
    vector_each (const Operand, slot, &slots)
        add_parameter(lowering,
                      (Parameter){.name = slot->text, .in_slot = true, .slot = slot->number});
}

// Gives a value to all that is read before it is written: its argument, or else nothing.
static void define_at_entry(Lowering *lowering) {
    Function *function = lowering->function;
    const Routine *routine = lowering->routine;
    Signature *signature = lowering->signature;
    Instruction *top = function->first->next;
    signature->infers_parameters = routine->infers_parameters;
    complete_live_ins(function);
    for (uint32_t number = 1; number <= routine->arrivals.argument_count; number++) {
        Parameter unread = {arena_format(&function->arena, "unread.%u", number), .unread = true};
        vector_push_in(&function->arena, &signature->parameters, unread);
    }
    for (uint32_t index = 0; index < lowering->appearances.count; index++) {
        Register reg = lowering->appearances.items[index];
        bool read = is_read_first(function, reg), declared = index < routine->parameters.count;
        bool callers = read && is_physical(reg) && is_callee_saved(function->target, reg);
        bool input = routine->infers_parameters
                         ? (declared || read) && (!callers || routine->arrivals.in_callee_saved)
                         : declared;
        const char *type = declared ? routine->parameters.items[index].type : NULL;
        uint32_t number = input ? add_register_parameter(lowering, reg, type) : 0;
        signature->listed_parameters += number && declared;
        if (callers && !number)
            vector_push_in(&function->arena, &signature->saved_by_hand, reg);
        if (!read || is_physical(reg))
            continue;
        lowering->fetches |= number != 0;
        if (!number && signature->typed)
            check_unassigned_copies(function, reg);
        Operand operands[] = {typed_def(reg, number ? type : type_of(function, reg)),
                              {.kind = OPERAND_IMMEDIATE, .immediate = number}};
        insert(lowering, top, number ? DO_PARAMETER : DO_UNDEFINED, operands, number ? 2 : 1,
               routine->location.line);
    }
    if (routine->arrivals.in_slots)
        add_slot_parameters(lowering);
}

// A register that the function saves by hand is live until it returns.
static void read_saved_at_returns(Lowering *lowering) {
    Function *function = lowering->function;
    Operands *operands = &lowering->operands;
    each_block (block, function) {
        Instruction *last = block->end->previous;
        if (!has_flag(function, last, OPCODE_RETURN))
            continue;
        operands->count = 0;
        each_operand (operand, last)
            vector_push(operands, *operand);
        vector_each (const Register, reg, &lowering->signature->saved_by_hand)
            if (!instruction_reads(last, *reg))
                vector_push(operands,
                            (Operand){.kind = OPERAND_REGISTER, .flags = IS_IMPLICIT, .reg = *reg});
        edit_set_operands(function, last, operands);
    }
    complete_live_ins(function);
}

static void give_costs(Lowering *lowering) {
    const Program *program = lowering->program;
    for (uint32_t index = 0; index < program->costs.count; index += 2) {
        const Term *name = &program->costs.items[index];
        uint32_t variable = names_find(&lowering->variables, name->text, strlen(name->text));
        if (variable != NAME_ABSENT)
            virtual_of(lowering->function, variable | VIRTUAL_BIT)->cost = parse_cost(name[1].text);
        else if (program->routines.count == 1 && !lowering->routine->lowered)
            text_format(&program->module->notices, "%s:%u: there is no %s to have this cost\n",
                        name->location.file, name->location.line, name->text);
    }
}

static bool lower(Lowering *lowering) {
    if (!declare_registers(lowering) ||
        !outline_routine(&lowering->outline, lowering->routine, lowering->error))
        return false;
    give_costs(lowering);
    make_blocks(lowering);
    vector_each (const SourceBlock, source, &lowering->outline.blocks)
        if (source->reached && !lower_body(lowering, source))
            return false;
    vector_each (const SourceBlock, source, &lowering->outline.blocks)
        if (source->reached && !lower_phis(lowering, source))
            return false;
    define_at_entry(lowering);
    if (lowering->signature->saved_by_hand.count)
        read_saved_at_returns(lowering);
    return true;
}

// Code that declares its parameters, and has no other name for its first block, is the entry
// itself.
static bool starts_with_own_block(const Lowering *lowering) {
    const SourceBlock *first = lowering->outline.blocks.items;
    return first->label ? strcmp(first->label->text, lowering->program->dialect->entry_label) != 0
                        : lowering->routine->infers_parameters && first->first != first->end;
}

// Sets `*apart` if it must be done again with that, since `param` lines went into the user's
// block.
static bool lower_once(const Program *program, Routine *routine, bool *apart, Function **made,
                       Error *error) {
    Function *function = *made =
        function_new(routine->name, program->module->target, &program->dialect->syntax);
    Lowering lowering = {.program = program,
                         .routine = routine,
                         .function = function,
                         .signature = ARENA_NEW(&function->arena, Signature, 1),
                         .error = error,
                         .outline.starts_apart = *apart};
    function->file = program->module->file;
    function->line = routine->location.line;
    function->signature = lowering.signature;
    lowering.signature->hides_results = routine->hides_results;
    lowering.signature->typed = program->dialect->typed;
    lowering.signature->result_type = routine->result_type;
    vector_each (const Term, number, &routine->numbers) {
        StatementNumber kept = {number->location.line,
                                arena_format(&function->arena, "%s", number->text)};
        vector_push_in(&function->arena, &lowering.signature->numbers, kept);
    }
    function->wishes = program->wishes;
    bool good = lower(&lowering);
    routine->lowered = true;
    *apart = good && lowering.fetches && starts_with_own_block(&lowering);
    outline_free(&lowering.outline);
    names_free(&lowering.variables);
    names_free(&lowering.slots);
    vector_free(&lowering.heads, &lowering.chosen, &lowering.appearances, &lowering.named,
                &lowering.operands);
    return good;
}

// A parameter is live into the user's first block, as on paper. Whether there is one to fetch shows
// only once the code has been lowered.
bool lower_routine(const Program *program, Routine *routine, Function **made, Error *error) {
    bool apart = false;
    if (!lower_once(program, routine, &apart, made, error))
        return false;
    if (!apart)
        return true;
    function_free(*made);
    return lower_once(program, routine, &apart, made, error);
}
