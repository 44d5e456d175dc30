// A problem as code. Each line does nothing but write or read the names that it shows:
//
//     a - b         writes both, so they interfere; nothing reads them, so they meet no other
//     d:            writes d, for a node with no edge, or for the next line to read
//     move a d      copies d to a
//     1: start A    writes A
//     4: end A      reads A
#include "engine/formats/problems/problem.h"
#include "engine/formats/textbook/print.h"
#include "engine/ir/edit.h"
#include "engine/ir/naming.h"

#include <inttypes.h>
#include <string.h>

static void print_line(Text *text, const Function *function, const Instruction *line,
                       Detail detail) {
    (void)detail;
    uint32_t registers = 0;
    each_operand (operand, line)
        registers += operand->kind == OPERAND_REGISTER;
    bool is_move = line->opcode == OP_COPY, of_graph = function->problem == BARE_GRAPH;
    const char *between = is_move ? " " : of_graph ? " - " : ", ";
    if (!registers)
        text_add(text, line->operand_count ? line->operands[0].text : "end");
    else if (!of_graph)
        text_format(text, "%s: %s ", line->operands[registers].text,
                    operand_writes(line->operands) ? "start" : "end");
    text_add(text, is_move ? "move " : "");
    for (uint32_t index = 0; index < registers; index++) {
        text_add(text, index ? between : "");
        print_register(text, function, line->operands[index].reg);
    }
    text_add(text, of_graph && registers == 1 ? ":" : "");
}

static const Syntax problem_syntax = {.name = "problem",
                                      .naming = &readable_naming,
                                      .print_instruction = print_line,
                                      .print_label = print_textbook_label};

static void add_line(Function *function, uint32_t operation, Operand *operands, uint32_t count,
                     uint32_t line) {
    for (uint32_t index = 0; operation == DO_NOTHING && index < count; index++)
        operands[index].flags |= IS_IMPLICIT;
    edit_insert_new(function, function->end, teaching_opcode(function->target, operation), operands,
                    count)
        ->line = line;
}

static Operand words(const char *text) {
    return (Operand){.kind = OPERAND_TEXT, .text = text};
}

static void add_name(Function *function, const ProblemName *named) {
    const char *name = named->name.text;
    Register reg = edit_new_register(function, name, TEACHING_CLASS);
    virtual_of(function, reg)->cost = named->cost.kind ? parse_cost(named->cost.text) : 1;
    virtual_of(function, reg)->precolour = (Register)named->colour.number;
    Arena *arena = &function->arena;
    if (named->cost.kind)
        add_line(function, DO_NOTHING,
                 (Operand[]){words(arena_format(arena, "cost %s %s", name, named->cost.text))}, 1,
                 named->cost.location.line);
    if (named->colour.kind)
        add_line(function, DO_NOTHING,
                 (Operand[]){words(
                     arena_format(arena, "%s = $%s", name,
                                  physical_of(function, (Register)named->colour.number)->name))},
                 1, named->colour.location.line);
}

static bool fail_clash(const Function *function, Register reg, Register other, uint32_t line,
                       Error *error) {
    return fail_at(error, (Location){function->file, line, 0},
                   "%s and %s interfere, so they cannot both be given $%s",
                   virtual_of(function, reg)->name, virtual_of(function, other)->name,
                   physical_of(function, virtual_of(function, reg)->precolour)->name);
}

static bool add_graph(const Problem *problem, Function *function, Error *error) {
    vector_each (const ProblemFact, fact, &problem->facts) {
        Register reg = fact->name | VIRTUAL_BIT, other = fact->other | VIRTUAL_BIT;
        Register colour = virtual_of(function, reg)->precolour;
        if (fact->kind == FACT_MOVE) {
            add_line(function, DO_NOTHING, (Operand[]){def_of(other, 0)}, 1, fact->line);
            add_line(function, OP_COPY, (Operand[]){def_of(reg, 0), use_of(other, 0)}, 2,
                     fact->line);
        } else if (colour && colour == virtual_of(function, other)->precolour) {
            return fail_clash(function, reg, other, fact->line, error);
        } else {
            add_line(function, DO_NOTHING, (Operand[]){def_of(reg, 0), def_of(other, 0)}, 2,
                     fact->line);
        }
    }
    each_virtual (reg, function)
        if (!register_use_count(function, reg))
            add_line(function, DO_NOTHING, (Operand[]){def_of(reg, 0)}, 1,
                     problem->names.items[virtual_index(reg)].name.location.line);
    return true;
}

// All that start at one point share a line, as do all that end at one, so that ties stay ties.
static bool add_intervals(const Problem *problem, Function *function, Error *error) {
    OWNED Operands operands = {0};
    OWNED Bits live = {0};
    Register holders[MOST_TEACHING_REGISTERS + 1] = {0};
    vector_each (const ProblemFact, fact, &problem->facts) {
        Register reg = fact->name | VIRTUAL_BIT, colour = virtual_of(function, reg)->precolour;
        bool starts = fact->kind == FACT_START;
        if (starts && bits_has(&live, fact->name))
            return fail_at(error, (Location){function->file, fact->line, 0},
                           "two ranges of %s overlap", virtual_of(function, reg)->name);
        if (starts && colour && holders[colour])
            return fail_clash(function, holders[colour], reg, fact->line, error);
        (starts ? bits_add : bits_remove)(&live, fact->name);
        holders[colour] = starts ? reg : 0;
        vector_push(&operands, starts ? def_of(reg, 0) : use_of(reg, 0));
        if (fact != &vector_last(&problem->facts) && fact[1].point == fact->point &&
            fact[1].kind == fact->kind)
            continue;
        const char *before = fact->kind == FACT_END_BEFORE ? "just before " : "";
        vector_push(&operands,
                    words(arena_format(&function->arena, "%s%" PRId64, before, fact->point)));
        add_line(function, DO_NOTHING, operands.items, operands.count, fact->line);
        operands.count = 0;
    }
    each_virtual (reg, function)
        if (!register_use_count(function, reg))
            return fail_at(error, problem->names.items[virtual_index(reg)].name.location,
                           "%s has no interval", virtual_of(function, reg)->name);
    return true;
}

static const char *usual_allocator(const Problem *problem) {
    vector_each (const ProblemFact, fact, &problem->facts)
        if (fact->kind == FACT_MOVE)
            return "irc";
    return problem->kind == BARE_GRAPH ? "briggs" : "poletto";
}

bool problem_lower(Module *module, uint32_t index, Function **made, Error *error) {
    const Problem *problem = module->source;
    Function *function = *made =
        function_new(module->functions.items[index].name, module->target, &problem_syntax);
    function->file = module->file;
    function->line = 1;
    function->problem = problem->kind;
    function->signature = ARENA_NEW(&function->arena, Signature, 1);
    function->wishes = problem->scanner.program->wishes;
    if (!function->wishes.allocator)
        function->wishes.allocator = usual_allocator(problem);
    edit_new_block(function, NULL, 0)->name = problem->kind == BARE_GRAPH ? "graph" : "intervals";
    vector_each (const ProblemName, name, &problem->names)
        add_name(function, name);
    if (!(problem->kind == BARE_GRAPH ? add_graph : add_intervals)(problem, function, error))
        return false;
    add_line(function, DO_RETURN, NULL, 0, 0);
    return true;
}
