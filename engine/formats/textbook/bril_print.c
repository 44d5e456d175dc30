// Instructions as Bril's text format spells them. What Bril lacks is written in its style:
// param, push, spill and reload.
#include "engine/base/utf8.h"
#include "engine/formats/textbook/bril.h"
#include "engine/formats/textbook/print.h"
#include "engine/ir/naming.h"

#include <string.h>

static const char *op_name(const Instruction *instruction, uint32_t operation) {
    switch (operation) {
    case OP_IMPLICIT_DEF:
        return "undef";
    case OP_KILL:
        return "id";
    default:
        return instruction->flags ? instruction->flags : bril_op_name(operation);
    }
}

// What a pass has made may have the type of what it was made for.
static const char *result_type(const Instruction *instruction) {
    const Instruction *origin = instruction->origin;
    if (instruction->operands[0].text || !origin || !is_phi(origin))
        return instruction->operands[0].text;
    return origin->operands[0].text;
}

static void print_character(Text *text, uint32_t code) {
    text_add(text, " '");
    const char *letter = "0abtnvfr";
    while (*letter && bril_unescape(*letter) != (int)code)
        letter++;
    if (*letter)
        text_format(text, "\\%c", *letter);
    else
        utf8_encode(text, code);
    text_add_character(text, '\'');
}

static void print_instruction(Text *text, const Function *function, const Instruction *instruction,
                              Detail detail) {
    uint32_t operation = teaching_operation(function->target, instruction->opcode);
    const char *name = op_name(instruction, operation);
    uint32_t first = has_result(instruction) && strcmp(name, "set") != 0;
    if (first) {
        print_textbook_operand(text, function, instruction->operands);
        if (detail == PRINT_FULL && result_type(instruction))
            text_format(text, ": %s", result_type(instruction));
        text_add(text, " = ");
    }
    text_add(text, name);
    if (operation == DO_CHARACTER)
        print_character(text, (uint32_t)instruction->operands[1].immediate);
    else
        print_textbook_operands(text, function, instruction, first,
                                operation == DO_CALL ? " @" : " ", " ");
    if (detail == PRINT_FULL)
        text_add_character(text, ';');
}

const Dialect bril_dialect = {.syntax = {.name = "bril",
                                         .naming = &readable_naming,
                                         .print_instruction = print_instruction,
                                         .print_label = print_textbook_label,
                                         .operator_name = bril_op_name},
                              .entry_label = ".entry",
                              .typed = true,
                              .loose_phis = true};
