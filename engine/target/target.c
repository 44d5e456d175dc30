// Making and freeing targets, and numbering names.
#include "engine/target/cache.h"

#include <string.h>

static const OperandRule insert_rules[] = {
    {.tied_to = -1}, {.tied_to = 0}, {.tied_to = -1}, {.tied_to = -1}};
static const OperandRule free_rules[] = {
    {.tied_to = -1}, {.tied_to = -1}, {.tied_to = -1}, {.tied_to = -1}};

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

// Gives the name the number `next` if it has none, and then returns the target's own copy of it.
static const char *add_name(Target *target, NameTable *table, const char *name, size_t length,
                            uint32_t next, uint32_t *number) {
    *number = names_find(table, name, length);
    if (*number != NAME_ABSENT)
        return NULL;
    const char *copy = arena_string(&target->arena, name, length);
    names_set(table, copy, length, next);
    *number = next;
    return copy;
}

uint32_t target_register(Target *target, const char *name, size_t length) {
    uint32_t number;
    name =
        add_name(target, &target->register_names, name, length, target->registers.count, &number);
    if (name) {
        PhysicalRegister added = {.name = name};
        vector_push(&added.units, (RegisterUnit){.unit = target->units.count, .lanes = ALL_LANES});
        vector_push(&target->units, (Unit){.name = name, .family = number});
        vector_push(&target->registers, added);
    }
    return number;
}

uint32_t target_subregister(Target *target, const char *name, size_t length) {
    uint32_t number;
    name = add_name(target, &target->subregister_names, name, length, target->subregisters.count,
                    &number);
    if (name)
        vector_push(&target->subregisters, (Subregister){.name = name, .lanes = ALL_LANES});
    return number;
}

uint32_t target_class(Target *target, const char *name, size_t length) {
    uint32_t number;
    name = add_name(target, &target->class_names, name, length, target->classes.count, &number);
    if (name) {
        vector_push(&target->classes, (RegisterClass){.name = name, .lanes = ALL_LANES});
        bits_add(&vector_last(&target->classes).subclasses, number);
    }
    return number;
}

uint32_t target_mask(Target *target, const char *name, size_t length) {
    uint32_t number;
    name = add_name(target, &target->mask_names, name, length, target->masks.count, &number);
    if (name)
        vector_push(&target->masks, (Mask){.name = name});
    return number;
}

uint32_t target_opcode(Target *target, const char *name, size_t length) {
    uint32_t number;
    name = add_name(target, &target->opcode_names, name, length, target->opcodes.count, &number);
    if (name)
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

static void free_registers(Target *target) {
    vector_each (PhysicalRegister, physical, &target->registers) {
        vector_free(&physical->units);
        vector_free(&physical->subregisters);
    }
    vector_each (RegisterClass, register_class, &target->classes) {
        vector_free(&register_class->members);
        vector_free(&register_class->subclasses);
    }
    vector_each (Mask, mask, &target->masks)
        vector_free(&mask->preserved);
    vector_free(&target->registers);
    vector_free(&target->units);
    vector_free(&target->subregisters);
    vector_free(&target->classes);
    vector_free(&target->banks);
    vector_free(&target->masks);
    vector_free(&target->frame_pointer);
    vector_free(&target->base_pointer);
}

// Forms and allocation orders are in the arena, since variants share them.
void target_free(Target *target) {
    if (!target)
        return;
    free_registers(target);
    vector_each (Variant, variant, &target->variants) {
        vector_free(&variant->implied_by);
        vector_free(&variant->implies);
        vector_free(&variant->reserved);
        vector_free(&variant->classes);
    }
    vector_free(&target->variants);
    vector_each (AbiRule, rule, &target->abi_rules) {
        vector_free(&rule->names);
        vector_free(&rule->reserved);
        vector_free(&rule->if_realigned);
    }
    vector_free(&target->abi_rules);
    vector_free(&target->opcodes);
    names_free(&target->register_names);
    names_free(&target->subregister_names);
    names_free(&target->class_names);
    names_free(&target->mask_names);
    names_free(&target->opcode_names);
    target_free_index(target);
    arena_free(&target->arena);
    free(target);
}
