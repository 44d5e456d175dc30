// Gives registers their ids in the trace, and records what the target says of them.
#include "db/record/recorder.h"

#include "engine/alloc/allocation.h"
#include "engine/ir/naming.h"
#include "engine/target/lanes.h"

void register_ids_begin(Recorder *recorder) {
    RegisterIds *ids = &recorder->ids;
    const Target *target = recorder->function->target;
    name_unit_families(recorder->function, &ids->family_names);
    OWNED uint32_t *units_seen = memory_allocate(target->registers.count, sizeof *units_seen);
    vector_each (uint32_t, family, &ids->family_names)
        vector_push(&ids->unit_bits, UINT32_C(1) << units_seen[*family]++ % 32);
    vector_extend(&ids->physicals, target->registers.count);
    each_virtual (reg, recorder->function)
        register_id(recorder, reg);
}

// One that no description lists is a family of its own, with one unit.
void register_ids_catch_up(Recorder *recorder) {
    RegisterIds *ids = &recorder->ids;
    const Target *target = recorder->function->target;
    while (ids->family_names.count < target->units.count) {
        vector_push(&ids->family_names, target->units.items[ids->family_names.count].family);
        vector_push(&ids->unit_bits, 1);
    }
    vector_extend(&ids->physicals, target->registers.count);
}

static const char *bank_name(const Target *target, uint32_t bank) {
    return bank < target->banks.count ? target->banks.items[bank] : "other";
}

// NULL for a register that is never allocated, such as the flags.
static const char *physical_bank(const Function *function, Register reg) {
    if (physical_of(function, reg)->bank)
        return bank_name(function->target, physical_of(function, reg)->bank);
    vector_each (RegisterClass, class, &function->target->classes)
        if (class->allocatable && class->bank && bits_has(&class->members, reg))
            return bank_name(function->target, class->bank);
    return NULL;
}

static void describe_storage(Recorder *recorder, Register reg, RegisterRow *row) {
    vector_each (RegisterUnit, unit, &physical_of(recorder->function, reg)->units) {
        uint32_t family = register_id(recorder, recorder->ids.family_names.items[unit->unit]);
        uint32_t index = 0;
        while (index < row->families.count && row->families.items[index] != family)
            index++;
        vector_extend(&row->families, index + 1);
        vector_extend(&row->units, index + 1);
        row->families.items[index] = family;
        row->units.items[index] |= recorder->ids.unit_bits.items[unit->unit];
    }
}

static void add_register(Recorder *recorder, Register reg, uint32_t id) {
    const Function *function = recorder->function;
    OWNED Text name = {0};
    print_register(&name, function, reg);
    RegisterRow row = {.id = id, .name = name.bytes};
    if (is_virtual(reg)) {
        row.kind = "virtual";
        row.bank = bank_name(function->target, class_of(function, reg)->bank);
    } else {
        row.kind = "physical";
        row.bank = physical_bank(function, reg);
        describe_storage(recorder, reg, &row);
    }
    database_insert(recorder->database, TABLE_REGISTERS, &row);
    vector_free(&row.families, &row.units);
}

uint32_t register_id(Recorder *recorder, Register reg) {
    RegisterIds *ids = &recorder->ids;
    if (is_virtual(reg) && virtual_index(reg) >= ids->virtuals.count)
        vector_extend(&ids->virtuals, recorder->function->virtuals.count);
    uint32_t *id = &(is_virtual(reg) ? ids->virtuals : ids->physicals).items[virtual_index(reg)];
    if (reg && !*id) {
        *id = ++ids->count;
        add_register(recorder, reg, *id);
    }
    return *id;
}

uint32_t spill_slot_id(Recorder *recorder, uint32_t slot) {
    RegisterIds *ids = &recorder->ids;
    vector_extend(&ids->slots, slot + 1);
    if (!ids->slots.items[slot]) {
        OWNED Text name = {0};
        print_spill_slot(&name, recorder->function, slot);
        RegisterRow row = {.id = ++ids->count, .name = name.bytes, .kind = "slot"};
        database_insert(recorder->database, TABLE_REGISTERS, &row);
        ids->slots.items[slot] = row.id;
    }
    return ids->slots.items[slot];
}

static void add_class(Recorder *recorder, uint32_t number) {
    const Function *function = recorder->function;
    const RegisterClass *class = &function->target->classes.items[number];
    ClassRow row = {.id = number,
                    .name = class->name,
                    .bank = bank_name(function->target, class->bank),
                    .width = class->width};
    if (function->variant && number < function->variant->classes.count)
        list_class_order(function, number, recorder->register_limit, &row.allocatable);
    vector_each (uint32_t, reg, &row.allocatable)
        *reg = register_id(recorder, *reg);
    list_class_subregisters(function->target, number, &row.subregisters);
    database_insert(recorder->database, TABLE_CLASSES, &row);
    vector_free(&row.subregisters, &row.allocatable);
}

static void add_mask(Recorder *recorder, uint32_t number) {
    const Mask *mask = &recorder->function->target->masks.items[number];
    const Numbers *ids = &recorder->ids.physicals;
    MaskRow row = {.id = number, .name = mask->name};
    for (Register reg = 1; mask->known && reg < ids->count; reg++)
        if (ids->items[reg] && !bits_has(&mask->preserved, reg))
            vector_push(&row.clobbered, ids->items[reg]);
    database_insert(recorder->database, TABLE_MASKS, &row);
    vector_free(&row.clobbered);
}

// Under GlobalISel a register has no class, and so no bank, until its instruction is selected.
static void settle_banks(Recorder *recorder) {
    database_execute(
        recorder->database,
        "UPDATE registers SET bank = classes.bank FROM virtuals JOIN classes ON classes.id = class "
        "WHERE register = registers.id AND registers.bank = 'other' AND classes.bank <> 'other'");
}

void register_ids_finish(Recorder *recorder) {
    RegisterIds *ids = &recorder->ids;
    register_ids_catch_up(recorder);
    bits_each (number, &ids->classes)
        add_class(recorder, number);
    if (recorder->function->observed)
        settle_banks(recorder);
    record_subregisters(recorder);
    bits_each (number, &ids->masks)
        add_mask(recorder, number);
    vector_free(&ids->virtuals, &ids->physicals, &ids->slots, &ids->family_names, &ids->unit_bits,
                &ids->classes, &ids->masks);
}
