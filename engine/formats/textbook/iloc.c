// ILOC, the notation of Cooper and Torczon's book: `add r1, r2 => r3`. One table of forms serves
// for reading and for printing. What ILOC lacks, such as a call, is written as in .tac.
#include "engine/formats/textbook/print.h"
#include "engine/formats/textbook/tac.h"
#include "engine/formats/textbook/tac_reader.h"
#include "engine/formats/textbook/textbook.h"
#include "engine/ir/naming.h"

#include <strings.h>

#define ARP "rarp"
#define ARP_ADDRESS (INT64_C(1) << 48)

// In a shape, `d` is the result. `r` is a register, `#` a constant, `@` a stack slot and `L` a
// label, each with the number of its operand; an operand that is left out is 0. `c` is a condition
// code, and the rest stands for itself.
typedef struct IlocForm {
    const char *name;
    uint32_t operation;
    const char *shape;
} IlocForm;

#define OF_TWO "r0, r1 => d"
#define OF_CONSTANT "r0, #1 => d"
#define REVERSED "r1, #0 => d"

// Where several would do, the first is printed.
static const IlocForm forms[] = {
    {"add", DO_ADD, OF_TWO},
    {"addI", DO_ADD, OF_CONSTANT},
    {"sub", DO_SUBTRACT, OF_TWO},
    {"subI", DO_SUBTRACT, OF_CONSTANT},
    {"rsubI", DO_SUBTRACT, REVERSED},
    {"mult", DO_MULTIPLY, OF_TWO},
    {"multI", DO_MULTIPLY, OF_CONSTANT},
    {"div", DO_DIVIDE, OF_TWO},
    {"divI", DO_DIVIDE, OF_CONSTANT},
    {"rdivI", DO_DIVIDE, REVERSED},
    {"lshift", DO_SHIFT_LEFT, OF_TWO},
    {"lshiftI", DO_SHIFT_LEFT, OF_CONSTANT},
    {"rshift", DO_SHIFT_RIGHT, OF_TWO},
    {"rshiftI", DO_SHIFT_RIGHT, OF_CONSTANT},
    {"and", DO_AND, OF_TWO},
    {"andI", DO_AND, OF_CONSTANT},
    {"or", DO_OR, OF_TWO},
    {"orI", DO_OR, OF_CONSTANT},
    {"xor", DO_XOR, OF_TWO},
    {"xorI", DO_XOR, OF_CONSTANT},
    {"cmp_LT", DO_LESS, OF_TWO},
    {"cmp_LE", DO_AT_MOST, OF_TWO},
    {"cmp_EQ", DO_EQUAL, OF_TWO},
    {"cmp_GE", DO_AT_LEAST, OF_TWO},
    {"cmp_GT", DO_GREATER, OF_TWO},
    {"cmp_NE", DO_UNEQUAL, OF_TWO},
    {"not", DO_EQUAL, "r0 => d"},
    {"loadI", DO_INTEGER, "#0 => d"},
    {"i2i", OP_COPY, "r0 => d"},
    {"i2i", DO_INTEGER, "r0 => d"},
    {"c2c", OP_COPY, "r0 => d"},
    {"c2i", OP_COPY, "r0 => d"},
    {"i2c", OP_COPY, "r0 => d"},
    {"loadAI", DO_RELOAD, ARP ", @0 => d"},
    {"load", DO_READ_CELL, "r0 => d"},
    {"loadAI", DO_READ_CELL, OF_CONSTANT},
    {"loadAO", DO_READ_CELL, OF_TWO},
    {"cload", DO_READ_CELL, "r0 => d"},
    {"cloadAI", DO_READ_CELL, OF_CONSTANT},
    {"cloadAO", DO_READ_CELL, OF_TWO},
    {"storeAI", DO_SPILL, "r0 => " ARP ", @1"},
    {"store", DO_WRITE_CELL, "r2 => r0"},
    {"storeAI", DO_WRITE_CELL, "r2 => r0, #1"},
    {"storeAO", DO_WRITE_CELL, "r2 => r0, r1"},
    {"cstore", DO_WRITE_CELL, "r2 => r0"},
    {"cstoreAI", DO_WRITE_CELL, "r2 => r0, #1"},
    {"cstoreAO", DO_WRITE_CELL, "r2 => r0, r1"},
    {"jumpI", DO_JUMP, "-> L0"},
    {"br", DO_JUMP, "-> L0"},
    {"cbr", DO_BRANCH, "r0 -> L1, L2"},
    {"comp", TAC_COMPARISON, "r0, r1 => c"},
    {"read", DO_INPUT, "=> d"},
    {"write", DO_PRINT, "r0"},
    {"output", DO_PRINT_CELL, "#0"},
    {"halt", DO_RETURN, ""},
    {"nop", DO_NOTHING, ""},
};

// From DO_EQUAL on.
static const char *const branches[] = {"cbr_EQ", "cbr_NE", "cbr_LT", "cbr_LE", "cbr_GT", "cbr_GE"};

static bool at_operand(const char *shape) {
    return is_digit(shape[1]);
}

static uint32_t operand_count_of(const IlocForm *form) {
    bool binary = tac_operator(form->operation) || form->operation == DO_READ_CELL;
    uint32_t count = binary ? 2 : 0;
    for (const char *at = form->shape; *at; at++)
        if (at_operand(at))
            count = MAXIMUM(count, (uint32_t)(at[1] - '0') + 1);
    return count;
}

// Reading

static void expect_arrow(Scanner *scanner, bool of_branch) {
    if (!scanner_accept(scanner, of_branch ? "→" : "⇒") && !scanner_accept(scanner, "⟹"))
        scanner_expect(scanner, of_branch ? "->" : "=>");
}

static Term parse_operand(Scanner *scanner, char kind) {
    const char *at = scanner_peek(scanner);
    if (kind == 'r')
        return tac_parse_variable(scanner, "a register");
    if (kind == 'L')
        return tac_parse_label(scanner);
    if (kind == '@' && string_starts_with(at, "@stack."))
        return tac_parse_slot(scanner);
    if (kind == '@' || (*at != '@' && !tac_at_number(scanner)))
        scanner_fail_expecting(scanner, "a constant, such as 4 or @x");
    return tac_parse_value(scanner);
}

// Spill code has the names of other forms, and is known by its slot.
static bool is_for_line(const IlocForm *form, const char *line) {
    size_t length = strcspn(line, "@\n;#/");
    return !strchr(form->shape, '@') || string_starts_with(line + length, "@stack.");
}

static void parse_form(Scanner *scanner, const IlocForm *form) {
    Term result = {0}, terms[] = {number_term(0), number_term(0), number_term(0)};
    for (const char *at = form->shape; *at; at++) {
        if (string_starts_with(at, ARP)) {
            scanner_expect(scanner, ARP);
            at += strlen(ARP) - 1;
        } else if (at_operand(at)) {
            terms[at[1] - '0'] = parse_operand(scanner, *at);
            at++;
        } else if (*at == 'd' || *at == 'c') {
            result = tac_parse_variable(scanner, "a register");
        } else if (*at == '=' || *at == '-') {
            expect_arrow(scanner, *at++ == '-');
        } else if (*at == ',') {
            scanner_expect(scanner, ",");
        }
    }
    bool compares = form->operation == TAC_COMPARISON;
    if (compares)
        scanner->condition_code = result.text;
    tac_add(scanner, form->operation, compares ? (Term){0} : result, terms, operand_count_of(form))
        ->spelling = form->name;
}

// branch = "cbr_LT" NAME "->" label ["," label], from after the first word
static void parse_branch(Scanner *scanner, uint32_t comparison) {
    Term code = tac_parse_variable(scanner, "a condition code");
    expect_arrow(scanner, true);
    tac_use_comparison(scanner, comparison, tac_parse_label(scanner));
    if (scanner->condition_code && strcmp(scanner->condition_code, code.text) != 0)
        scanner_fail(scanner, code.location, "the comparison just before sets %s, not %s",
                     scanner->condition_code, code.text);
    if (scanner_accept(scanner, ","))
        tac_add_jump(scanner, tac_parse_label(scanner));
}

static bool parse_instruction(Scanner *scanner) {
    const char *line = scanner_peek(scanner);
    size_t length = scanner_word_length(scanner, line);
    array_each (const IlocForm, form, forms) {
        if (!strncasecmp(form->name, line, length) && !form->name[length] &&
            is_for_line(form, line)) {
            scanner_advance(scanner, length);
            parse_form(scanner, form);
            return true;
        }
    }
    for (uint32_t index = 0; index < COUNT_OF(branches); index++) {
        if (scanner_accept_keyword(scanner, branches[index])) {
            parse_branch(scanner, DO_EQUAL + index);
            return true;
        }
    }
    if (scanner_at_keyword(scanner, "jump") || scanner_at_keyword(scanner, "tbl"))
        scanner_fail(scanner, scanner->location,
                     "a jump through a register is not read; write 'jumpI -> L' or a cbr");
    return false;
}

static bool is_arp(const Term *term) {
    return term->kind == TERM_NAME && (!strcmp(term->text, ARP) || !strcmp(term->text, "r_arp"));
}

// The activation record's pointer has a register to itself, which allocation never sees. So it is
// a constant here, unless the code sets it.
static void finish_routine(Scanner *scanner) {
    Routine *routine = tac_routine(scanner);
    vector_each (const Statement, statement, &routine->statements)
        if (is_arp(&statement->result))
            return;
    vector_each (const Term, parameter, &routine->parameters)
        if (is_arp(parameter))
            return;
    vector_each (Statement, statement, &routine->statements) {
        vector_each (Term, term, &statement->terms) {
            if (!is_arp(term))
                continue;
            *term = (Term){.kind = TERM_NUMBER, .text = ARP, .number = ARP_ADDRESS};
            if (statement->operation == OP_COPY)
                statement->operation = DO_INTEGER;
        }
    }
}

// Printing

static bool is_register(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER ||
           (operand->kind == OPERAND_IMMEDIATE && operand->text && !strcmp(operand->text, ARP));
}

static bool fits(const IlocForm *form, const Function *function, const Instruction *instruction) {
    uint32_t first = has_result(instruction), count = operand_count_of(form);
    if (form->operation != teaching_operation(function->target, instruction->opcode) ||
        first + count != instruction->operand_count)
        return false;
    for (uint32_t index = 0; index < count; index++) {
        const Operand *operand = &instruction->operands[first + index];
        const char *digit = strchr(form->shape, (int)('0' + index));
        bool constant = operand->kind == OPERAND_IMMEDIATE && !is_register(operand);
        if (!digit             ? !constant || operand->immediate
            : digit[-1] == 'r' ? !is_register(operand)
            : digit[-1] == '#' ? !constant
                               : digit[-1] == '@' && stack_slot_number(function, operand) < 0)
            return false;
    }
    return true;
}

static void print_form(Text *text, const IlocForm *form, const Function *function,
                       const Instruction *instruction) {
    text_format(text, *form->shape ? "%s " : "%s", form->name);
    for (const char *at = form->shape; *at; at++) {
        if (at_operand(at)) {
            const Operand *operand = &instruction->operands[has_result(instruction) + at[1] - '0'];
            if (*at++ == '@')
                text_format(text, "@stack.%d", stack_slot_number(function, operand));
            else
                print_textbook_operand(text, function, operand);
        } else if (*at == 'd') {
            print_textbook_operand(text, function, instruction->operands);
        } else {
            text_add_character(text, *at);
        }
    }
}

static void print_branch(Text *text, const Function *function, const Operand *operands) {
    text_add(text, "comp ");
    print_textbook_operand(text, function, &operands[0]);
    text_add(text, ", ");
    print_textbook_operand(text, function, &operands[2]);
    text_format(text, " => cc; %s cc -> %s", branches[operands[1].immediate - DO_EQUAL],
                operands[3].block->name);
}

static void print_instruction(Text *text, const Function *function, const Instruction *instruction,
                              Detail detail) {
    const Operand *operands = instruction->operands;
    const IlocForm *chosen = NULL;
    array_each (const IlocForm, form, forms)
        if ((!chosen || (instruction->flags && !strcmp(instruction->flags, form->name))) &&
            fits(form, function, instruction))
            chosen = form;
    if (chosen)
        print_form(text, chosen, function, instruction);
    else if (teaching_operation(function->target, instruction->opcode) == DO_IF_COMPARE &&
             is_register(&operands[0]) && is_register(&operands[2]))
        print_branch(text, function, operands);
    else
        tac_print_instruction(text, function, instruction, detail);
}

static const Dialect iloc_dialect = {.syntax = {.name = "iloc",
                                                .naming = &readable_naming,
                                                .print_instruction = print_instruction,
                                                .print_label = print_textbook_label,
                                                .operator_name = tac_operator},
                                     .entry_label = "entry",
                                     .title = "ILOC",
                                     .comment = "//",
                                     .parse_instruction = parse_instruction,
                                     .finish_routine = finish_routine};

bool iloc_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    return tac_read(module, &iloc_dialect, progress, error);
}
