// Reads x86 with variables for a two-address teaching machine that has x86's registers.
//
// The machine has no flags, so a comparison and the instruction that uses it are one statement. It
// computes only in registers, so an operand in memory goes through a temporary.
#include "engine/formats/textbook/print.h"
#include "engine/formats/textbook/tac.h"
#include "engine/formats/textbook/tac_reader.h"
#include "engine/formats/textbook/textbook.h"
#include "engine/formats/textbook/x86.h"
#include "engine/ir/naming.h"

#include <strings.h>

// The first eleven are for variables, in the book's order.
#define REGISTERS "rcx rdx rsi rdi r8 r9 r10 rbx r12 r13 r14 rax r11 r15"
#define CALLEE_SAVED "rbx r12 r13 r14 r15"

static const char *const argument_registers[] = {"%rdi", "%rsi", "%rdx", "%rcx", "%r8", "%r9"};

typedef struct X86Operand {
    Term term;   // a variable, a register, a number or a slot; in memory, the address's base
    Term offset; // TERM_NONE unless it is in memory
} X86Operand;

static Term register_named(const Scanner *scanner, const char *name) {
    return (Term){.kind = TERM_REGISTER, .text = name, .location = scanner->statement};
}

static bool is_register(const Term *term, const char *name) {
    return term->kind == TERM_REGISTER && !strcasecmp(term->text + 1, name + 1);
}

static Term parse_register(Scanner *scanner) {
    if (*scanner_peek(scanner) != '%')
        return tac_parse_name(scanner, TERM_NAME, "an operand");
    return scanner_take_prefixed(scanner, TERM_REGISTER);
}

// A variable, or the register that has this one as its low byte.
static Term parse_byte(Scanner *scanner) {
    Term term = parse_register(scanner);
    Arena *arena = &scanner->program->module->arena;
    for (const char *at = REGISTERS; term.kind == TERM_REGISTER && *at; at += *at == ' ') {
        int length = (int)strcspn(at, " ");
        OWNED Text whole = {0};
        OWNED Text byte = {0};
        text_format(&whole, "%%%.*s", length, at);
        x86_print_low_byte(&byte, whole.bytes + 1);
        if (!strcasecmp(term.text + 1, byte.bytes)) {
            term.text = text_keep(&whole, arena);
            return term;
        }
        at += length;
    }
    if (term.kind == TERM_REGISTER)
        scanner_fail(scanner, term.location, "expected a byte register, such as %%al");
    return term;
}

static Term slot_at(Scanner *scanner, int64_t offset, Location location) {
    if (offset >= 0 || offset % 8 || offset < -8 * (int64_t)MOST_INSTRUCTIONS)
        scanner_fail(scanner, location, "the stack slots are -8(%%rbp), -16(%%rbp) and so on");
    int64_t number = -(offset / 8) - 1;
    return (Term){.kind = TERM_SLOT,
                  .text = arena_format(&scanner->program->module->arena, SLOT_PREFIX "%lld",
                                       (long long)number),
                  .number = number,
                  .location = location};
}

// operand = "$" number | register | [number] "(" register ")" | NAME "(%rip)"
static X86Operand parse_operand(Scanner *scanner) {
    Location location = scanner_location(scanner);
    if (scanner_accept(scanner, "$"))
        return (X86Operand){.term = *scanner_peek(scanner) == '@' ? tac_parse_value(scanner)
                                                                  : tac_parse_number(scanner)};
    if (!tac_at_number(scanner) && *scanner_peek(scanner) != '(') {
        Term name = parse_register(scanner);
        if (name.kind == TERM_NAME && scanner_accept(scanner, "(%rip)"))
            return (X86Operand){tac_symbol(scanner, name), number_term(0)};
        return (X86Operand){.term = name};
    }
    Term offset = tac_at_number(scanner) ? tac_parse_number(scanner) : number_term(0);
    if (!scanner_accept(scanner, "("))
        scanner_fail(scanner, location, "a constant starts with $, as in $%lld",
                     (long long)offset.number);
    Term base = parse_register(scanner);
    scanner_expect(scanner, ")");
    return is_register(&base, "%rbp")
               ? (X86Operand){.term = slot_at(scanner, offset.number, location)}
               : (X86Operand){base, offset};
}

static X86Operand parse_destination(Scanner *scanner) {
    Location location = scanner_location(scanner);
    X86Operand operand = parse_operand(scanner);
    if (operand.term.kind == TERM_NUMBER && !operand.offset.kind)
        scanner_fail(scanner, location, "the last operand is written, so it cannot be a constant");
    return operand;
}

static X86Operand parse_source(Scanner *scanner) {
    X86Operand source = parse_operand(scanner);
    scanner_expect(scanner, ",");
    return source;
}

static bool is_in_memory(X86Operand operand) {
    return operand.offset.kind || operand.term.kind == TERM_SLOT;
}

static Term load(Scanner *scanner, X86Operand source) {
    if (!source.offset.kind)
        return is_in_memory(source) ? tac_compute(scanner, DO_RELOAD, &source.term, 1)
                                    : source.term;
    Term value = tac_compute(scanner, DO_READ_CELL, (Term[]){source.term, source.offset}, 2);
    tac_last(scanner)->spelling = "movq";
    return value;
}

static void store(Scanner *scanner, Term value, X86Operand destination) {
    Statement *computation = tac_computation_of(scanner, value);
    if (destination.offset.kind)
        tac_add(scanner, DO_WRITE_CELL, (Term){0},
                (Term[]){destination.term, destination.offset, value}, 3)
            ->spelling = "movq";
    else if (is_in_memory(destination))
        tac_add(scanner, DO_SPILL, (Term){0}, (Term[]){value, destination.term}, 2);
    else if (computation)
        computation->result = destination.term;
    else
        tac_add(scanner, value.kind == TERM_NUMBER ? DO_INTEGER : OP_COPY, destination.term, &value,
                1);
}

// The machine makes a function's frame and saves its registers, so code that does is left out.
static void skip_frame_code(Scanner *scanner) {
    Program *program = scanner->program;
    if (!program->skips_frame_code)
        text_format(&program->module->notices,
                    "%s:%u: the code that makes the frame and saves registers is left out\n",
                    program->module->file, scanner->statement.line);
    program->skips_frame_code = true;
}

static bool is_stack_pointer(X86Operand operand) {
    return !operand.offset.kind && is_register(&operand.term, "%rsp");
}

static void parse_move(Scanner *scanner) {
    X86Operand source = parse_source(scanner), destination = parse_destination(scanner);
    if ((is_stack_pointer(source) && is_register(&destination.term, "%rbp")) ||
        (is_stack_pointer(destination) && is_register(&source.term, "%rbp")))
        skip_frame_code(scanner);
    else
        store(scanner, load(scanner, source), destination);
}

static void parse_save(Scanner *scanner) {
    X86Operand saved = parse_operand(scanner);
    if (is_in_memory(saved) || saved.term.kind != TERM_REGISTER ||
        !words_contain("rbp " CALLEE_SAVED, saved.term.text + 1))
        scanner_fail(scanner, scanner->statement,
                     "pushq and popq are read only where they save a callee-saved register; keep "
                     "other values in a variable, or in a slot such as -8(%%rbp)");
    skip_frame_code(scanner);
}

static void parse_arithmetic(Scanner *scanner, const X86Arithmetic *arithmetic) {
    bool unary = arithmetic->operation == DO_NEGATE;
    Term source = unary || arithmetic->implied ? number_term(arithmetic->implied)
                                               : load(scanner, parse_source(scanner));
    X86Operand destination = parse_destination(scanner);
    if (is_stack_pointer(destination) && source.kind == TERM_NUMBER) {
        skip_frame_code(scanner);
        return;
    }
    Term value = load(scanner, destination);
    tac_add(scanner, arithmetic->operation, value, (Term[]){value, source}, unary ? 1 : 2)
        ->spelling = arithmetic->name;
    if (is_in_memory(destination))
        store(scanner, value, destination);
}

static void parse_comparison(Scanner *scanner) {
    Term right = load(scanner, parse_source(scanner));
    Term left = load(scanner, parse_operand(scanner));
    tac_add(scanner, TAC_COMPARISON, (Term){0}, (Term[]){left, right}, 2);
}

static void parse_widening(Scanner *scanner) {
    Term byte = parse_byte(scanner);
    scanner_expect(scanner, ",");
    Term value = tac_compute(scanner, DO_LOW_BYTE, &byte, 1);
    store(scanner, value, parse_destination(scanner));
}

static void parse_address(Scanner *scanner) {
    X86Operand address = parse_source(scanner);
    if (!address.offset.kind || address.term.kind != TERM_NUMBER)
        scanner_fail(scanner, scanner->statement, "leaq is read only as 'leaq name(%%rip), x'");
    store(scanner, address.term, parse_destination(scanner));
}

// How many of the argument registers, from the first, have been written since a label or a call.
static uint32_t count_arguments(const Routine *routine) {
    uint32_t written = 0, count = 0;
    for (uint32_t index = routine->statements.count; index--;) {
        const Statement *at = &routine->statements.items[index];
        if (at->operation == OP_NONE || at->operation == DO_CALL)
            break;
        for (uint32_t place = 0; place < COUNT_OF(argument_registers); place++)
            written |= (uint32_t)is_register(&at->result, argument_registers[place]) << place;
    }
    while (written >> count & 1)
        count++;
    return count;
}

// call = "callq" NAME ["," DIGITS], from after the first word
static void parse_call(Scanner *scanner) {
    Term terms[1 + COUNT_OF(argument_registers)] = {
        tac_parse_name(scanner, TERM_FUNCTION, "a function's name")};
    // macOS puts an underscore before every name.
    terms[0].text += *terms[0].text == '_' && x86_library_arity(terms[0].text + 1) >= 0;
    int64_t arity = x86_library_arity(terms[0].text);
    if (scanner_accept(scanner, ","))
        arity = tac_parse_number(scanner).number;
    else if (arity < 0)
        arity = count_arguments(tac_routine(scanner));
    if ((uint64_t)arity > COUNT_OF(argument_registers)) {
        scanner_fail(scanner, scanner->statement, "a call has from 0 to 6 arguments");
        return;
    }
    for (int64_t index = 0; index < arity; index++)
        terms[1 + index] = register_named(scanner, argument_registers[index]);
    tac_add(scanner, DO_CALL, register_named(scanner, "%rax"), terms, 1 + (uint32_t)arity)
        ->spelling = "callq";
}

static void parse_jump(Scanner *scanner) {
    tac_add_jump(scanner, tac_parse_label(scanner));
}

static void add_return(Scanner *scanner) {
    tac_add(scanner, DO_RETURN, (Term){0}, NULL, 0)->spelling = "retq";
}

static void skip_line(Scanner *scanner) {
    scanner_advance(scanner, strcspn(scanner->at, "\n;"));
}

static bool parse_conditional(Scanner *scanner, const char *word, size_t length) {
    bool jumps = !strncasecmp(word, "j", 1);
    size_t stem = jumps ? 1 : strlen("set");
    if (!jumps && strncasecmp(word, "set", stem) != 0)
        return false;
    for (uint32_t comparison = DO_EQUAL; comparison <= DO_AT_LEAST; comparison++) {
        const char *condition = x86_condition(comparison);
        if (stem + strlen(condition) != length ||
            strncasecmp(word + stem, condition, length - stem) != 0)
            continue;
        scanner_advance(scanner, length);
        tac_use_comparison(scanner, comparison,
                           jumps ? tac_parse_label(scanner) : parse_byte(scanner));
        return true;
    }
    return false;
}

static bool parse_instruction(Scanner *scanner) {
    static const struct {
        const char *name;
        void (*parse)(Scanner *scanner);
    } others[] = {{"movq", parse_move},       {"cmpq", parse_comparison}, {"jmp", parse_jump},
                  {"callq", parse_call},      {"retq", add_return},       {"ret", add_return},
                  {"movzbq", parse_widening}, {"leaq", parse_address},    {"pushq", parse_save},
                  {"popq", parse_save},       {"leave", skip_frame_code}, {".globl", skip_line},
                  {".global", skip_line},     {".text", skip_line},       {".align", skip_line},
                  {"call", parse_call}};
    for (size_t index = 0; index < COUNT_OF(others); index++) {
        if (scanner_accept_keyword(scanner, others[index].name)) {
            others[index].parse(scanner);
            return true;
        }
    }
    const X86Arithmetic *arithmetic;
    for (uint32_t index = 0; (arithmetic = x86_arithmetic(index)); index++) {
        if (scanner_accept_keyword(scanner, arithmetic->name)) {
            parse_arithmetic(scanner, arithmetic);
            return true;
        }
    }
    const char *word = scanner_peek(scanner);
    return parse_conditional(scanner, word, scanner_word_length(scanner, word));
}

// The label of one of these names that the routine has, or with `in_jump` that it jumps to.
static const Term *find_label(const Routine *routine, const char *names, bool in_jump) {
    vector_each (const Statement, statement, &routine->statements)
        vector_each (const Term, term, &statement->terms)
            if (term->kind == TERM_LABEL && (statement->operation != OP_NONE) == in_jump &&
                words_contain(names, term->text))
                return term;
    return NULL;
}

// The blocks may stand in any order.
static void jump_to_entry(Scanner *scanner, const Routine *routine) {
    const Statement *first = routine->statements.items;
    const Term *entry = find_label(routine, "main _main", false);
    entry = entry ? entry : find_label(routine, "start _start", false);
    if (!entry || first->operation != OP_NONE || entry == first->terms.items ||
        !strcmp(first->terms.items[0].text, scanner->program->dialect->entry_label))
        return;
    uint32_t end = routine->statements.count;
    scanner->statement = entry->location;
    tac_add_jump(scanner, *entry);
    tac_move_to_start(scanner, end);
}

static void finish_routine(Scanner *scanner) {
    Routine *routine = tac_routine(scanner);
    const Term *leaving = find_label(routine, "conclusion _conclusion", true);
    if (leaving && !find_label(routine, leaving->text, false))
        tac_add_label(scanner, leaving->text);
    if (tac_falls_off_end(scanner))
        add_return(scanner);
    jump_to_entry(scanner, routine);
    bool has_result = false;
    vector_each (const Statement, statement, &routine->statements)
        has_result |= is_register(&statement->result, "%rax");
    vector_each (Statement, statement, &routine->statements)
        if (has_result && statement->operation == DO_RETURN && statement->spelling)
            program_add_term(scanner->program, &statement->terms, register_named(scanner, "%rax"));
}

static const Dialect x86_dialect = {.syntax = {.name = "x86",
                                               .naming = &readable_naming,
                                               .print_instruction = x86_print_instruction,
                                               .print_label = print_textbook_label,
                                               .operator_name = tac_operator},
                                    .entry_label = "entry",
                                    .title = "x86",
                                    .comment = "#",
                                    .parse_instruction = parse_instruction,
                                    .finish_routine = finish_routine,
                                    .registers = REGISTERS,
                                    .callee_saved = CALLEE_SAVED,
                                    .allocatable = 11,
                                    .two_address = true};

bool x86_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    return tac_read(module, &x86_dialect, progress, error);
}
