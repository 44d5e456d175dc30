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
    case DO_INPUT:
        return "...";
    case DO_NOTHING:
        return "nop";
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
    if (offset->kind == OPERAND_IMMEDIATE && offset->immediate < 0 &&
        offset->immediate > INT64_MIN && !offset->text) {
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

void tac_print_instruction(Text *text, const Function *function, const Instruction *instruction,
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
                                        .print_instruction = tac_print_instruction,
                                        .print_label = print_textbook_label,
                                        .operator_name = tac_operator},
                             .entry_label = "entry"};

static const Dialect *dialect_of(const Module *module) {
    return ((const Program *)module->source)->dialect;
}

const char *tac_comment_mark(const Module *module) {
    return dialect_of(module)->comment ? dialect_of(module)->comment : "#";
}

// ILOC has no mark for a machine register, and needs none once no variable is left.
static bool writes_plain_registers(const Module *module, const Function *function) {
    if (!dialect_of(module)->title || dialect_of(module)->registers || module->functions.count > 1)
        return false;
    each_entry (entry, function)
        each_operand (operand, entry)
            if (is_virtual(register_in(operand)))
                return false;
    vector_each (const Parameter, parameter, &function->signature->parameters)
        if (!parameter->reg && names_find(&function->target->register_names, parameter->name,
                                          strlen(parameter->name)) != NAME_ABSENT)
            return false;
    return true;
}

static void write_machine(Text *text, const Target *target, const char *mark, const char *sign) {
    uint32_t count = teaching_register_count(target);
    OWNED Text names = {0};
    OWNED Text saved = {0};
    bool usual = *sign == '$';
    for (Register reg = 1; reg < target->registers.count; reg++) {
        const char *name = target->registers.items[reg].name;
        usual &= machine_register_number(name, strlen(name)) == reg;
        if (reg <= count)
            text_format(&names, "%s%s%s", names.length ? ", " : "", sign, name);
        if (is_callee_saved(target, reg))
            text_format(&saved, "%s%s%s", saved.length ? ", " : "", sign, name);
    }
    if (usual)
        text_format(text, "%s.registers %u\n", mark, count);
    else
        text_format(text, "%s.registers %s\n", mark, names.bytes);
    text_format(text, "%s.callee-saved %s\n", mark, saved.length ? saved.bytes : "none");
}

void tac_write_directives(Text *text, const Module *module, const Function *function,
                          Wishes wishes) {
    const Dialect *dialect = dialect_of(module);
    OWNED Text mark = {0};
    text_format(&mark, "%s%s", dialect->comment ? dialect->comment : "",
                dialect->comment ? " " : "");
    write_machine(text, module->target, text_string(&mark),
                  dialect->registers                         ? "%"
                  : writes_plain_registers(module, function) ? ""
                                                             : "$");
    if (wishes.allocator)
        text_format(text, "%s.allocator %s\n", text_string(&mark), wishes.allocator);
    if (wishes.late_phis)
        text_format(text, "%s.phi late\n", text_string(&mark));
    for (uint32_t index = 0; index < module->arguments.count; index++)
        text_format(text, "%s%s %s", index ? "" : text_string(&mark), index ? "," : ".arguments",
                    module->arguments.items[index]);
    text_add(text, module->arguments.count ? "\n" : "");
}

static bool needs_heading(const Program *program, const Signature *signature) {
    // Only an answer that has none can take an argument in a slot.
    vector_each (const Parameter, parameter, &signature->parameters)
        if (parameter->in_slot)
            return false;
    return !program->dialect->title || !program->routines.items[0].infers_parameters ||
           signature->parameters.count;
}

void tac_write_function(Text *text, const Module *module, const Function *function) {
    const Program *program = module->source;
    const Signature *signature = function->signature;
    OWNED Text code = {0};
    text_add_character(&code, '\n');
    if (needs_heading(program, signature)) {
        text_format(&code, "func %s(", function->name);
        print_parameters(&code, signature);
        text_add(&code, "):\n");
    }
    print_blocks(&code, function);
    bool plain = writes_plain_registers(module, function);
    for (const char *at = code.bytes; *at; at++)
        if (!plain || *at != '$' || string_starts_with(at, SLOT_PREFIX))
            text_add_character(text, *at);
}
