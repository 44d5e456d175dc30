// Making and freeing targets, and numbering names.
#include "engine/target/cache.h"

#include "engine/base/text.h"

#include <string.h>

static const OperandRule insert_rules[] = {
    {.tied_to = -1}, {.tied_to = 0}, {.tied_to = -1}, {.tied_to = -1}};
static const OperandRule free_rules[] = {
    {.tied_to = -1}, {.tied_to = -1}, {.tied_to = -1}, {.tied_to = -1}};

enum { LONGEST_TUPLE_NAME = 512 };

enum {
    DEBUG = OPCODE_DEBUG | OPCODE_VARIADIC,
    LABEL = OPCODE_LABEL | OPCODE_NOT_DUPLICABLE,
};

static const struct {
    const char *name;
    uint32_t flags, def_count, operand_count;
} common_opcodes[] = {
    [OP_NONE] = {"", 0, 0, 0},
    [OP_PHI] = {"PHI", OPCODE_VARIADIC, 1, 1},
    [OP_GENERIC_PHI] = {"G_PHI", OPCODE_VARIADIC, 1, 1},
    [OP_COPY] = {"COPY", OPCODE_CHEAP, 1, 2},
    [OP_IMPLICIT_DEF] = {"IMPLICIT_DEF", OPCODE_CHEAP | OPCODE_REMATERIALISABLE, 1, 1},
    [OP_KILL] = {"KILL", OPCODE_VARIADIC, 0, 0},
    [OP_REG_SEQUENCE] = {"REG_SEQUENCE", OPCODE_CHEAP | OPCODE_VARIADIC, 1, 2},
    [OP_INSERT_SUBREG] = {"INSERT_SUBREG", 0, 1, 4},
    [OP_EXTRACT_SUBREG] = {"EXTRACT_SUBREG", 0, 1, 3},
    [OP_SUBREG_TO_REG] = {"SUBREG_TO_REG", 0, 1, 4},
    [OP_INLINEASM] = {"INLINEASM", OPCODE_VARIADIC, 0, 0},
    [OP_INLINEASM_BR] = {"INLINEASM_BR", OPCODE_VARIADIC | OPCODE_SIDE_EFFECTS, 0, 0},
    [OP_BUNDLE] = {"BUNDLE", OPCODE_VARIADIC, 0, 0},
    [OP_EH_LABEL] = {"EH_LABEL", LABEL, 0, 1},
    [OP_DBG_VALUE] = {"DBG_VALUE", DEBUG, 0, 0},
    [OP_DBG_VALUE_LIST] = {"DBG_VALUE_LIST", DEBUG, 0, 0},
    [OP_DBG_INSTR_REF] = {"DBG_INSTR_REF", DEBUG, 0, 0},
    [OP_DBG_PHI] = {"DBG_PHI", DEBUG, 0, 0},
    [OP_DBG_LABEL] = {"DBG_LABEL", OPCODE_DEBUG, 0, 1},
    {"PSEUDO_PROBE", OPCODE_DEBUG | OPCODE_SIDE_EFFECTS, 0, 4},
    {"GC_LABEL", LABEL, 0, 1},
    {"ANNOTATION_LABEL", LABEL, 0, 1},
    {"CFI_INSTRUCTION", LABEL, 0, 1},
};

// Gives the name the next number if it has none; then `*name` becomes the target's own copy of it.
static uint32_t number_name(Target *target, NameTable *table, const char **name, size_t length,
                            uint32_t next) {
    uint32_t number = names_find(table, *name, length);
    if (number == NAME_ABSENT)
        names_set(table, *name = arena_string(&target->arena, *name, length), length,
                  number = next);
    return number;
}

// In an outline, a register is named by its bank and a number, and a tuple by its members with
// underscores between. 0 for any other name.
static uint32_t outlined_bank(const Target *target, const char *name) {
    for (uint32_t bank = 1; target->outline && bank < target->banks.count; bank++) {
        size_t length = strlen(target->banks.items[bank]), digits;
        for (const char *at = name; !strncmp(at, target->banks.items[bank], length) &&
                                    (digits = strspn(at + length, "0123456789"));) {
            at += length + digits;
            if (!*at)
                return bank;
            if (*at++ != '_')
                break;
        }
    }
    return 0;
}

static uint32_t add_register(Target *target, const char *name, size_t length) {
    uint32_t number =
        number_name(target, &target->register_names, &name, length, target->registers.count);
    if (number == target->registers.count)
        vector_push(&target->registers,
                    (PhysicalRegister){.name = name, .bank = outlined_bank(target, name)});
    return number;
}

static RegisterUnit own_unit(Target *target, uint32_t number) {
    PhysicalRegister *physical = &target->registers.items[number];
    if (!physical->units.count) {
        vector_push_in(&target->arena, &physical->units,
                       (RegisterUnit){target->units.count, ALL_LANES});
        vector_push(&target->units, (Unit){.name = physical->name, .family = number});
    }
    return physical->units.items[0];
}

uint32_t target_register(Target *target, const char *name, size_t length) {
    uint32_t count = target->registers.count, number = add_register(target, name, length);
    if (number != count)
        return number;
    name = target->registers.items[number].name;
    if (!target->registers.items[number].bank || !strchr(name, '_') ||
        length > LONGEST_TUPLE_NAME) {
        own_unit(target, number);
        return number;
    }
    for (const char *at = name; at < name + length; at += strcspn(at, "_") + 1) {
        RegisterUnit unit = own_unit(target, add_register(target, at, strcspn(at, "_")));
        vector_push_in(&target->arena, &target->registers.items[number].units, unit);
    }
    return number;
}

uint32_t target_subregister(Target *target, const char *name, size_t length) {
    uint32_t number =
        number_name(target, &target->subregister_names, &name, length, target->subregisters.count);
    if (number == target->subregisters.count)
        vector_push(&target->subregisters, (Subregister){.name = name, .lanes = ALL_LANES});
    return number;
}

// TableGen names the classes that it derives from A as A_with_... and A_and_...
static uint32_t outlined_class(const Target *target, const char *name) {
    for (const char *at = name; target->outline && (at = strchr(at, '_')); at++)
        if (string_starts_with(at, "_with_") || string_starts_with(at, "_and_")) {
            uint32_t number = names_find(&target->class_names, name, (size_t)(at - name));
            return number == NAME_ABSENT ? 0 : number;
        }
    return 0;
}

uint32_t target_class(Target *target, const char *name, size_t length) {
    uint32_t number =
        number_name(target, &target->class_names, &name, length, target->classes.count);
    if (number == target->classes.count) {
        const RegisterClass *model = &target->classes.items[outlined_class(target, name)];
        RegisterClass added = {
            .name = name, .lanes = ALL_LANES, .bank = model->bank, .width = model->width};
        vector_push(&target->classes, added);
        bits_add(&vector_last(&target->classes).subclasses, number);
    }
    return number;
}

uint32_t target_mask(Target *target, const char *name, size_t length) {
    uint32_t number = number_name(target, &target->mask_names, &name, length, target->masks.count);
    if (number == target->masks.count)
        vector_push(&target->masks, (Mask){.name = name});
    return number;
}

uint32_t target_opcode(Target *target, const char *name, size_t length) {
    uint32_t number =
        number_name(target, &target->opcode_names, &name, length, target->opcodes.count);
    if (number == target->opcodes.count)
        vector_push(&target->opcodes, (Opcode){.name = name});
    return number;
}

static void add_common_opcodes(Target *target) {
    for (uint32_t number = 0; number < COUNT_OF(common_opcodes); number++) {
        const char *name = common_opcodes[number].name;
        names_set(&target->opcode_names, name, strlen(name), number);
        vector_push(&target->opcodes,
                    (Opcode){.name = name,
                             .known = true,
                             .flags = common_opcodes[number].flags,
                             .def_count = common_opcodes[number].def_count,
                             .operand_count = common_opcodes[number].operand_count,
                             .operands = number == OP_INSERT_SUBREG ? insert_rules : free_rules});
    }
}

Target *target_undescribed(const char *name) {
    Target *target = memory_allocate(1, sizeof *target);
    target->name = name ? arena_string(&target->arena, name, strlen(name)) : "";
    target->stack_alignment = 1;
    vector_push(&target->registers, (PhysicalRegister){.name = "noreg", .known = true});
    names_set(&target->register_names, "noreg", strlen("noreg"), 0);
    vector_push(&target->subregisters,
                (Subregister){.name = "", .known = true, .lanes = ALL_LANES});
    vector_push(&target->classes, (RegisterClass){.name = "", .lanes = ALL_LANES});
    vector_push(&target->banks, "other");
    vector_push(&target->masks, (Mask){.name = ""});
    vector_push(&target->variants, (Variant){0});
    add_common_opcodes(target);
    target_index(target);
    return target;
}

// Forms, allocation orders and the lists within a register, a variant or a rule are in the arena.
void target_free(Target *target) {
    if (!target)
        return;
    vector_each (RegisterClass, register_class, &target->classes) {
        vector_free(&register_class->members, &register_class->subclasses);
    }
    vector_each (Mask, mask, &target->masks)
        vector_free(&mask->preserved);
    vector_free(&target->registers, &target->units, &target->subregisters, &target->classes,
                &target->banks, &target->masks);
    vector_each (Variant, variant, &target->variants)
        vector_free(&variant->reserved);
    vector_free(&target->variants);
    vector_each (AbiRule, rule, &target->abi_rules) {
        vector_free(&rule->reserved, &rule->if_framed, &rule->if_realigned);
    }
    vector_free(&target->abi_rules, &target->opcodes);
    names_free(&target->register_names);
    names_free(&target->subregister_names);
    names_free(&target->class_names);
    names_free(&target->mask_names);
    names_free(&target->opcode_names);
    arena_free(&target->arena);
    free(target);
}
