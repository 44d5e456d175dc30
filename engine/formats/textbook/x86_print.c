// Instructions in AT&T's syntax, with variables.
#include "engine/formats/textbook/print.h"
#include "engine/formats/textbook/tac.h"
#include "engine/formats/textbook/x86.h"

const X86Arithmetic *x86_arithmetic(uint32_t index) {
    static const X86Arithmetic all[] = {
        {"addq", DO_ADD, 0},        {"subq", DO_SUBTRACT, 0},   {"imulq", DO_MULTIPLY, 0},
        {"andq", DO_AND, 0},        {"orq", DO_OR, 0},          {"xorq", DO_XOR, 0},
        {"salq", DO_SHIFT_LEFT, 0}, {"shlq", DO_SHIFT_LEFT, 0}, {"sarq", DO_SHIFT_RIGHT, 0},
        {"negq", DO_NEGATE, 0},     {"incq", DO_ADD, 1},        {"decq", DO_SUBTRACT, 1},
        {"notq", DO_XOR, -1}};
    return index < COUNT_OF(all) ? &all[index] : NULL;
}

const char *x86_condition(uint32_t comparison) {
    static const char *const conditions[] = {"e", "ne", "l", "le", "g", "ge"};
    return conditions[comparison - DO_EQUAL];
}

void x86_print_low_byte(Text *text, const char *name) {
    if (name[2] == 'x')
        text_format(text, "%cl", name[1]);
    else
        text_format(text, name[2] == 'i' ? "%sl" : "r%sb", name + 1);
}

int x86_library_arity(const char *name) {
    return !strcmp(name, "read_int") ? 0 : !strcmp(name, "print_int") ? 1 : -1;
}

static bool is_symbol(const Operand *operand) {
    return operand->kind == OPERAND_IMMEDIATE && operand->text && *operand->text == '@';
}

static void print_operand(Text *text, const Function *function, const Operand *operand) {
    int slot = stack_slot_number(function, operand);
    if (slot >= 0) {
        text_format(text, "-%d(%%rbp)", 8 * (slot + 1));
    } else if (is_physical(register_in(operand))) {
        text_format(text, "%%%s", physical_of(function, operand->reg)->name);
    } else {
        text_add(text, operand->kind == OPERAND_IMMEDIATE ? "$" : "");
        print_textbook_operand(text, function, operand);
    }
}

static void print_address(Text *text, const Function *function, const Operand *operands) {
    if (is_symbol(operands)) {
        text_format(text, "%s(%%rip)", operands->text + 1);
        return;
    }
    text_format(text, "%lld(", (long long)operands[1].immediate);
    print_operand(text, function, operands);
    text_add_character(text, ')');
}

static bool is_address(const Operand *operands) {
    return operands[1].kind == OPERAND_IMMEDIATE && !is_symbol(&operands[1]) &&
           (is_symbol(operands) ? !operands[1].immediate : operands->kind == OPERAND_REGISTER);
}

// A return reads %rax if anything writes it, so one without a result is `retq` only while no
// variable can be there.
static bool is_plain_return(const Function *function, const Instruction *instruction) {
    Register rax = names_find(&function->target->register_names, "rax", strlen("rax"));
    uint32_t results = 0;
    each_operand (operand, instruction)
        results += operand->flags & IS_IMPLICIT ? 0 : register_in(operand) == rax ? 1 : 2;
    return instruction->flags &&
           (results == 1 || (!results && rax > teaching_register_count(function->target)));
}

// In a pattern, a digit stands for that operand; after "@" for the address that starts there, and
// after "~" for its low byte. "*" is the name of an arithmetic instruction or of a condition.
// NULL if x86 cannot say it.
static const char *pattern_of(const Function *function, const Instruction *instruction,
                              uint32_t operation) {
    const Operand *operands = instruction->operands;
    switch (operation) {
    case OP_COPY:
        return "movq 1, 0";
    case DO_INTEGER:
        return is_symbol(&operands[1]) ? "leaq @1, 0" : "movq 1, 0";
    case DO_SPILL:
        return stack_slot_number(function, &operands[1]) < 0 ? NULL : "movq 0, 1";
    case DO_RELOAD:
        return stack_slot_number(function, &operands[1]) < 0 ? NULL : "movq 1, 0";
    case DO_READ_CELL:
        return is_address(&operands[1]) ? "movq @1, 0" : NULL;
    case DO_WRITE_CELL:
        return is_address(operands) ? "movq 2, @0" : NULL;
    case DO_LOW_BYTE:
        return "movzbq ~1, 0";
    case DO_JUMP:
        return "jmp 0";
    case DO_IF_COMPARE:
        return "cmpq 2, 0; j* 3";
    case DO_RETURN:
        return is_plain_return(function, instruction) ? "retq" : NULL;
    case DO_CALL:
        return instruction->flags ? "callq 1" : NULL;
    default:
        return is_comparison(operation) ? "cmpq 2, 1; set* ~0" : NULL;
    }
}

// NULL unless it is one, and writes the register that it reads first.
static const X86Arithmetic *arithmetic_of(const Instruction *instruction, uint32_t operation) {
    const X86Arithmetic *chosen = NULL, *row;
    for (uint32_t index = 0; (row = x86_arithmetic(index)); index++)
        if (row->operation == operation &&
            (!chosen || (instruction->flags && !strcmp(instruction->flags, row->name))))
            chosen = row;
    const Operand *operands = instruction->operands;
    return chosen && register_in(&operands[1]) == operands[0].reg ? chosen : NULL;
}

static void print_byte(Text *text, const Function *function, const Operand *operand) {
    if (!is_physical(register_in(operand))) {
        print_operand(text, function, operand);
        return;
    }
    text_add_character(text, '%');
    x86_print_low_byte(text, physical_of(function, operand->reg)->name);
}

void x86_print_instruction(Text *text, const Function *function, const Instruction *instruction,
                           Detail detail) {
    uint32_t operation = teaching_operation(function->target, instruction->opcode);
    const Operand *operands = instruction->operands;
    const X86Arithmetic *arithmetic = arithmetic_of(instruction, operation);
    const char *at = !arithmetic ? pattern_of(function, instruction, operation)
                     : arithmetic->implied || operation == DO_NEGATE ? "* 0"
                                                                     : "* 2, 0";
    if (!at) {
        tac_print_instruction(text, function, instruction, detail);
        return;
    }
    uint32_t comparison = operation == DO_IF_COMPARE ? (uint32_t)operands[1].immediate : operation;
    for (; *at; at++) {
        if (*at == '@')
            print_address(text, function, &operands[*++at - '0']);
        else if (*at == '~')
            print_byte(text, function, &operands[*++at - '0']);
        else if (*at >= '0' && *at <= '9')
            print_operand(text, function, &operands[*at - '0']);
        else if (*at == '*')
            text_add(text, arithmetic ? arithmetic->name : x86_condition(comparison));
        else
            text_add_character(text, *at);
    }
    // Besides its arguments, a call has its result, its function and its mask.
    int arity = (int)instruction->operand_count - 3;
    if (operation == DO_CALL && arity != x86_library_arity(operands[1].text))
        text_format(text, ", %d", arity);
}
