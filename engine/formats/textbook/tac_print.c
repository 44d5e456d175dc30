// Instructions and whole files as .tac spells them, so that tac_open() reads them back.
#include "engine/formats/textbook/print.h"
#include "engine/formats/textbook/tac.h"
#include "engine/ir/naming.h"

const char *tac_operator(uint32_t operation) {
    static const char *const operators[] = {"+",  "-",  "*",  "/",  "%", "&",  "|", "^",
                                            "<<", ">>", "==", "!=", "<", "<=", ">", ">="};
    return operation >= DO_ADD && operation <= DO_AT_LEAST ? operators[operation - DO_ADD] : NULL;
}

// In a pattern, a digit stands for that operand, counted from after the result; "*" for all the
// rest with commas; "@" for the address in operands 0 and 1; and "?" for the operator.
static const char *pattern_of(uint32_t operation) {
    switch (operation) {
    case DO_JUMP:
        return "goto 0";
    case DO_IF:
        return "if 0 goto 1";
    case DO_IF_COMPARE:
        return "if 0 ? 2 goto 3";
    case DO_RETURN:
        return "return *";
    case DO_CALL:
        return "0(*)";
    case DO_PRINT:
        return "print *";
    case DO_PUSH:
        return "push 0";
    case DO_PARAMETER:
        return "param 0";
    case DO_UNDEFINED:
    case OP_IMPLICIT_DEF:
        return "undef";
    case DO_SPILL:
        return "1 = 0";
    case DO_NEGATE:
        return "-0";
    case DO_READ_CELL:
        return "M[@]";
    case DO_WRITE_CELL:
        return "M[@] = 2";
    default:
        return tac_operator(operation) ? "0 ? 1" : "*";
    }
}

static void print_address(Text *text, const Function *function, const Operand *operands) {
    const Operand *offset = &operands[1];
    print_textbook_operand(text, function, &operands[0]);
    if (offset->kind == OPERAND_IMMEDIATE && offset->immediate < 0 && !offset->text) {
        text_format(text, " - %llu", -(unsigned long long)offset->immediate);
    } else if (offset->kind != OPERAND_IMMEDIATE || offset->immediate) {
        text_add(text, " + ");
        print_textbook_operand(text, function, offset);
    }
}

static void print_phi(Text *text, const Function *function, const Instruction *phi) {
    text_add(text, "phi(");
    for (uint32_t index = 1; index < phi->operand_count; index += 2) {
        text_add(text, index > 1 ? ", " : "");
        print_textbook_operand(text, function, &phi->operands[index]);
        text_add(text, ": ");
        text_add(text, phi->operands[index + 1].block->name);
    }
    text_add_character(text, ')');
}

static void print_instruction(Text *text, const Function *function, const Instruction *instruction,
                              Detail detail) {
    (void)detail;
    uint32_t operation = teaching_operation(function->target, instruction->opcode);
    uint32_t first = has_result(instruction);
    const Operand *operands = instruction->operands;
    if (first) {
        print_textbook_operand(text, function, operands++);
        text_add(text, " = ");
    }
    if (is_phi(instruction)) {
        print_phi(text, function, instruction);
        return;
    }
    for (const char *at = pattern_of(operation); *at; at++) {
        if (*at >= '0' && *at <= '9')
            print_textbook_operand(text, function, &operands[*at - '0']);
        else if (*at == '*')
            print_textbook_operands(text, function, instruction, first + (operation == DO_CALL), "",
                                    ", ");
        else if (*at == '@')
            print_address(text, function, operands);
        else if (*at == '?')
            text_add(text, tac_operator(operation == DO_IF_COMPARE ? (uint32_t)operands[1].immediate
                                                                   : operation));
        else
            text_add_character(text, *at);
    }
    // A bare return or print.
    if (text->bytes[text->length - 1] == ' ')
        text_truncate(text, text->length - 1);
}

const Dialect tac_dialect = {.syntax = {.name = "tac",
                                        .naming = &readable_naming,
                                        .print_instruction = print_instruction,
                                        .print_label = print_textbook_label,
                                        .operator_name = tac_operator},
                             .entry_label = "entry"};

void tac_write_directives(Text *text, const Module *module, Wishes wishes) {
    uint32_t count = teaching_register_count(module->target), saved = 0;
    text_format(text, ".registers %u\n.callee-saved", count);
    for (Register reg = 1; reg <= count; reg++)
        if (is_callee_saved(module->target, reg))
            text_format(text, "%s $r%u", saved++ ? "," : "", reg);
    text_add(text, saved ? "\n" : " none\n");
    if (wishes.allocator)
        text_format(text, ".allocator %s\n", wishes.allocator);
    if (wishes.late_phis)
        text_add(text, ".phi late\n");
    for (uint32_t index = 0; index < module->arguments.count; index++)
        text_format(text, "%s %s", index ? "," : ".arguments", module->arguments.items[index]);
    text_add(text, module->arguments.count ? "\n" : "");
}

void tac_write_function(Text *text, const Function *function) {
    const Signature *signature = function->signature;
    text_format(text, "\nfunc %s(", function->name);
    for (uint32_t index = 0; index < signature->parameters.count; index++)
        text_format(text, "%s%s", index ? ", " : "", signature->parameters.items[index].name);
    text_add(text, "):\n");
    print_blocks(text, function);
}
