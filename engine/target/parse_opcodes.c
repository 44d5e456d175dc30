// The lines of a target description that are about instructions.
#include "engine/target/reader.h"

#include <string.h>

enum { MOST_OPERANDS = 255, MOST_REWRITTEN_OPERANDS = 32 };

static const struct {
    const char *name;
    OpcodeFlag flag;
} flags[] = {
    {"terminator", OPCODE_TERMINATOR},
    {"branch", OPCODE_BRANCH},
    {"indirect", OPCODE_INDIRECT},
    {"barrier", OPCODE_BARRIER},
    {"return", OPCODE_RETURN},
    {"call", OPCODE_CALL},
    {"loads", OPCODE_LOADS},
    {"stores", OPCODE_STORES},
    {"side-effects", OPCODE_SIDE_EFFECTS},
    {"rematerialisable", OPCODE_REMATERIALISABLE},
    {"cheap", OPCODE_CHEAP},
    {"variadic", OPCODE_VARIADIC},
    {"bitcast", OPCODE_BITCAST},
    {"may-trap", OPCODE_MAY_TRAP},
    {"not-duplicable", OPCODE_NOT_DUPLICABLE},
    {"commutable", OPCODE_COMMUTABLE},
};

// rule = (CLASS | "_") [":" DEF] [":" "early"]
static OperandRule parse_rule(TargetReader *reader, uint32_t index) {
    OperandRule rule = {.tied_to = -1};
    if (!reader_accept(reader, "_"))
        rule.register_class = (uint16_t)reader_class(reader);
    while (reader_accept(reader, ":"))
        if (reader_accept(reader, "early"))
            rule.early_clobber = true;
        else if (index)
            rule.tied_to = (int8_t)reader_number(reader, 0, MINIMUM(index - 1, INT8_MAX));
        else
            reader_fail(reader, "the first operand has no earlier one to be tied to");
    return rule;
}

static void parse_rules(TargetReader *reader, Opcode *opcode) {
    OperandRule rules[MOST_OPERANDS + 1];
    do {
        if (opcode->operand_count == MOST_OPERANDS)
            reader_fail(reader, "an opcode has at most %d operands", MOST_OPERANDS);
        rules[opcode->operand_count] = parse_rule(reader, opcode->operand_count);
        opcode->operand_count++;
    } while (reader_accept(reader, ","));
    opcode->operands =
        arena_copy(&reader->target->arena, rules, opcode->operand_count * sizeof *rules);
}

static Opcode parse_signature(TargetReader *reader) {
    Opcode opcode = {.known = true};
    for (size_t index = 0; index < COUNT_OF(flags); index++)
        if (reader_accept(reader, flags[index].name))
            opcode.flags |= flags[index].flag;
    opcode.def_count = reader_count(reader, "defs", MOST_OPERANDS);
    if (reader_field(reader, "operands"))
        parse_rules(reader, &opcode);
    if (opcode.def_count > opcode.operand_count)
        reader_fail(reader, "there are more defs than operands");
    if (reader_field(reader, "clobbers")) {
        const Numbers *clobbered = reader_registers(reader);
        opcode.implicit_def_count = clobbered->count;
        opcode.implicit_defs = arena_copy(&reader->target->arena, clobbered->items,
                                          clobbered->count * sizeof(uint32_t));
    }
    return opcode;
}

// opcodes {FLAG} [defs=N] [operands=RULE,...] [clobbers=REGISTERS] "->" {NAME}
void parse_opcodes(TargetReader *reader) {
    Target *target = reader->target;
    Opcode signature = parse_signature(reader);
    reader_expect(reader, "->");
    while (reader_more(reader)) {
        const char *name = reader_string(reader);
        uint32_t number = names_intern(&target->opcode_names, name, target->opcodes.count);
        if (number < reader->common_opcode_count)
            continue; // the passes rely on these being the same everywhere
        // NAME/COUNT is an older LLVM's NAME, which had another number of operands.
        const char *slash = strchr(name, '/');
        signature.name = slash ? arena_string(&target->arena, name, (size_t)(slash - name)) : name;
        if (number == target->opcodes.count)
            vector_push(&target->opcodes, signature);
        else if (reader->model)
            target->opcodes.items[number] = signature;
        else
            reader_fail(reader, "there is already an opcode '%s'", signature.name);
    }
}

static uint32_t parse_operand_number(TargetReader *reader, uint32_t count) {
    if (!count)
        reader_fail(reader, "the opcode has no operands");
    return (uint32_t)reader_number(reader, 0, (int64_t)MINIMUM(count, MOST_REWRITTEN_OPERANDS) - 1);
}

// operand = "%" N [":" PART] | "-%" N | "$" REGISTER | "slot" | NUMBER
static FormOperand parse_form_operand(TargetReader *reader, uint32_t original_count,
                                      bool has_slot) {
    Target *target = reader->target;
    FormOperand operand = {.kind = FORM_IMMEDIATE};
    if (reader_accept(reader, "%")) {
        operand.value = parse_operand_number(reader, original_count);
        operand.kind = reader_accept(reader, ":") ? FORM_WIDENED : FORM_OPERAND;
        if (operand.kind == FORM_WIDENED)
            operand.subregister = reader_name(reader, &target->subregister_names, "part");
    } else if (reader_accept(reader, "-%")) {
        operand.kind = FORM_NEGATED;
        operand.value = parse_operand_number(reader, original_count);
    } else if (reader_accept(reader, "$")) {
        operand.kind = FORM_PHYSICAL;
        operand.value = reader_name(reader, &target->register_names, "register");
    } else if (reader_accept(reader, "slot")) {
        operand.kind = FORM_SLOT;
        if (!has_slot)
            reader_fail(reader, "only a spill, a reload or a fold has a slot");
    } else {
        operand.value = reader_number(reader, INT64_MIN, INT64_MAX);
    }
    return operand;
}

// form = OPCODE {operand}, with as many as the opcode has
static Form parse_form(TargetReader *reader, uint32_t original_count, bool has_slot) {
    Target *target = reader->target;
    Form form = {.opcode = reader_name(reader, &target->opcode_names, "opcode")};
    form.operands.count = target->opcodes.items[form.opcode].operand_count;
    form.operands.items = ARENA_NEW(&target->arena, FormOperand, form.operands.count);
    uint32_t slots = 0;
    vector_each (FormOperand, operand, &form.operands) {
        *operand = parse_form_operand(reader, original_count, has_slot);
        slots += operand->kind == FORM_SLOT;
    }
    if (has_slot && slots != 1)
        reader_fail(reader, "this instruction needs one 'slot' operand");
    return form;
}

// jump OPCODE {operand}, with those that follow the block
void parse_jump(TargetReader *reader) {
    Target *target = reader->target;
    Form jump = {.opcode = reader_name(reader, &target->opcode_names, "opcode")};
    Opcode *opcode = &target->opcodes.items[jump.opcode];
    if (!(opcode->flags & OPCODE_TERMINATOR))
        reader_fail(reader, "the jump must be a terminator");
    opcode->flags |= OPCODE_JUMP;
    vector_push_in(&target->arena, &jump.operands, (FormOperand){.kind = FORM_OPERAND});
    while (jump.operands.count < opcode->operand_count)
        vector_push_in(&target->arena, &jump.operands, parse_form_operand(reader, 0, false));
    vector_last(&target->variants).jump = jump;
    target->jump = target->variants.items->jump.opcode;
}

// mark ("call-setup" | "nominal-defs") {OPCODE}
void parse_mark(TargetReader *reader) {
    OpcodeFlag flag = reader_accept(reader, "call-setup") ? OPCODE_CALL_SETUP : OPCODE_NOMINAL_DEFS;
    if (flag == OPCODE_NOMINAL_DEFS && !reader_accept(reader, "nominal-defs")) {
        reader_word(reader);
        reader_fail(reader, "expected call-setup or nominal-defs");
    }
    while (reader_more(reader))
        reader->target->opcodes.items[reader_name(reader, &reader->target->opcode_names, "opcode")]
            .flags |= flag;
}

// {("implicit" | "implicit-def") "$" REGISTER}
static void parse_implicit_operands(TargetReader *reader, Form *form) {
    for (bool writes;
         (writes = reader_accept(reader, "implicit-def")) || reader_accept(reader, "implicit");) {
        reader_expect(reader, "$");
        FormOperand operand = {.kind = writes ? FORM_CLOBBERS : FORM_READS,
                               .value = reader_register(reader)};
        vector_push_in(&reader->target->arena, &form->operands, operand);
    }
}

Form parse_spill_form(TargetReader *reader) {
    Form form = parse_form(reader, 1, true);
    form.operands.capacity = form.operands.count;
    parse_implicit_operands(reader, &form);
    uint32_t uses = 0;
    bool plain = true;
    vector_each (const FormOperand, operand, &form.operands) {
        uses += operand->kind == FORM_OPERAND;
        plain &= operand->kind != FORM_NEGATED && operand->kind != FORM_WIDENED;
    }
    if (uses != 1 || !plain)
        reader_fail(reader, "a spill or a reload names its register once, as '%%0'");
    return form;
}

void finish_rewrites(TargetReader *reader) {
    if (!reader->rewrites.count)
        return;
    Opcode *opcode = &reader->target->opcodes.items[reader->rewritten];
    opcode->rewrite_count = reader->rewrites.count;
    opcode->rewrites = arena_copy(&reader->target->arena, reader->rewrites.items,
                                  reader->rewrites.count * sizeof(Rewrite));
    reader->rewrites.count = 0;
}

// commute       OPCODE operands=N,N [when=N:VALUE] "->" FORM
// three-address OPCODE [when=N:VALUE] "->" FORM
// fold          OPCODE operands=N,... [when=N:VALUE] size=BYTES "->" FORM
bool accept_rewrite(TargetReader *reader) {
    RewriteKind kind = reader_accept(reader, "commute") ? REWRITE_COMMUTE
                       : reader_accept(reader, "fold")  ? REWRITE_FOLD
                                                        : REWRITE_THREE_ADDRESS;
    if (kind == REWRITE_THREE_ADDRESS && !reader_accept(reader, "three-address"))
        return false;
    Target *target = reader->target;
    uint32_t number = reader_name(reader, &target->opcode_names, "opcode");
    if (number != reader->rewritten)
        finish_rewrites(reader);
    reader->rewritten = number;
    const Opcode *opcode = &target->opcodes.items[number];
    if (opcode->rewrite_count)
        reader_fail(reader, "the rewrites of '%s' must stand together", opcode->name);

    Rewrite rewrite = {.kind = kind, .when = -1};
    if (kind != REWRITE_THREE_ADDRESS) {
        reader_expect(reader, "operands=");
        do
            rewrite.operands |= UINT32_C(1) << parse_operand_number(reader, opcode->operand_count);
        while (reader_accept(reader, ","));
    }
    if (kind == REWRITE_COMMUTE && __builtin_popcount(rewrite.operands) != 2)
        reader_fail(reader, "commuting swaps two operands");
    if (reader_field(reader, "when")) {
        rewrite.when = (int32_t)parse_operand_number(reader, opcode->operand_count);
        reader_expect(reader, ":");
        rewrite.when_value = reader_number(reader, INT64_MIN, INT64_MAX);
    }
    if (kind == REWRITE_FOLD) {
        reader_expect(reader, "size=");
        rewrite.size = (uint32_t)reader_number(reader, 1, INT32_MAX);
    }
    reader_expect(reader, "->");
    rewrite.form = parse_form(reader, opcode->operand_count, kind == REWRITE_FOLD);
    vector_push(&reader->rewrites, rewrite);
    return true;
}
