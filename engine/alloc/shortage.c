// The values that an instruction holds at one moment need registers that do not overlap, and so
// begin at different units. By Hall's theorem, if no matching gives each value a unit of its own,
// some of the values have fewer units between them than they number.
#include "engine/alloc/shortage.h"

#include "engine/alloc/code/forms.h"
#include "engine/ir/slots.h"
#include "engine/match/listing.h"

#include <string.h>
#include <strings.h>

typedef struct Demand {
    Register value;
    Bits units; // the first of each register that it could have
} Demand;

typedef struct Demands {
    VECTOR(Demand) values;
    Numbers takers; // by unit: 1 + the index of the value that has it, or 0
    Bits tried;     // units, in the search for one value's
} Demands;

// Whether the code itself has the physical register then, or one that overlaps it.
static bool is_fixed_at(Allocation *allocation, Register physical, Slot start, Slot end) {
    const Function *function = allocation->function;
    Segment moment = {.start = start, .end = end};
    Range range = {.segments = {.items = &moment, .count = 1}};
    OWNED Conflicts conflicts = {0};
    find_all_conflicts(&allocation->interference, &range, physical, &conflicts);
    bool fixed = false;
    vector_each (const Conflict, conflict, &conflicts)
        fixed |= is_physical(conflict->holder) &&
                 target_overlap(function->target, conflict->holder, physical);
    return fixed;
}

// llc names the constraint's class in the comment on the flag word, as in `regdef:GR64_ABCD`.
static uint32_t class_in_assembly(const Function *function, const Instruction *assembly,
                                  const Operand *operand) {
    if (operand->tie && !operand_writes(operand))
        operand = &assembly->operands[operand->tie - 1];
    while (operand > assembly->operands && operand->kind != OPERAND_IMMEDIATE)
        operand--;
    const char *colon = operand->text ? strchr(operand->text, ':') : NULL;
    size_t length = colon ? strcspn(colon + 1, " *") : 0;
    vector_each (const RegisterClass, named, &function->target->classes)
        if (length && named->known && !strncasecmp(named->name, colon + 1, length) &&
            !named->name[length])
            return (uint32_t)(named - function->target->classes.items);
    return 0;
}

// A join may have narrowed the register's class, so the instruction's own wish is what counts.
static uint32_t class_needed(const Function *function, const Instruction *instruction,
                             const Operand *operand) {
    uint32_t needed = operand_class(function->target, instruction->opcode,
                                    (uint32_t)(operand - instruction->operands));
    if (instruction->opcode == OP_INLINEASM || instruction->opcode == OP_INLINEASM_BR)
        needed = class_in_assembly(function, instruction, operand);
    uint32_t own = class_number_of(function, operand->reg);
    uint32_t widest = function->variant->classes.items[own].widest;
    return needed ? needed : widest ? widest : own;
}

static void add_units(Allocation *allocation, Demand *demand, uint32_t register_class,
                      uint32_t subregister, Slot start, Slot end) {
    const Function *function = allocation->function;
    each_item (uint32_t, whole, class_order(allocation, register_class)) {
        Register physical =
            subregister ? target_sub_register(function->target, whole, subregister) : whole;
        if (physical && !is_fixed_at(allocation, physical, start, end))
            bits_add(&demand->units, physical_of(function, physical)->units.items[0].unit);
    }
}

// An early clobber is written while the reads are still needed.
static bool is_held(const Operand *operand, bool reading) {
    if (!operand_writes(operand))
        return reading && operand_reads(operand);
    return !reading || (operand->flags & IS_EARLY_CLOBBER && !operand->tie);
}

// Copies of one value could be read from one register, if they were joined.
static Register value_of(Allocation *allocation, const Operand *operand) {
    Register value = piece_of(allocation, operand->reg)->original;
    for (uint32_t left = operand_writes(operand) ? 0 : allocation->originals.count;
         left && is_virtual(value) && original_of(allocation, value)->copy_of; left--)
        value = original_of(allocation, value)->copy_of;
    return value;
}

static void list_demands(Allocation *allocation, const Instruction *instruction, bool reading,
                         Demands *demands) {
    Function *function = allocation->function;
    Slot start = slot_at(instruction, reading ? SLOT_EARLY : SLOT_REGISTER);
    Slot end = slot_at(instruction, reading ? SLOT_REGISTER : SLOT_DEAD);
    each_operand (operand, instruction) {
        if (!is_virtual(register_in(operand)) || !is_held(operand, reading))
            continue;
        Demand demand = {.value = value_of(allocation, operand)};
        bool listed = false;
        vector_each (const Demand, other, &demands->values)
            listed |= other->value == demand.value;
        if (listed)
            continue;
        uint32_t own = class_number_of(function, operand->reg);
        uint32_t needed = class_needed(function, instruction, operand);
        // Under -k a class need not have the registers of its subclasses.
        add_units(allocation, &demand, own, operand->subregister, start, end);
        add_units(allocation, &demand, needed, 0, start, end);
        add_units(allocation, &demand, needed, operand->subregister, start, end);
        vector_push(&demands->values, demand);
    }
}

// Finds the value a unit, by moving others on if need be.
static bool match(Demands *demands, uint32_t value) {
    bits_each (unit, &demands->values.items[value].units) {
        if (bits_has(&demands->tried, unit))
            continue;
        bits_add(&demands->tried, unit);
        vector_extend(&demands->takers, unit + 1);
        uint32_t taker = demands->takers.items[unit];
        if (!taker || match(demands, taker - 1)) {
            demands->takers.items[unit] = value + 1;
            return true;
        }
    }
    return false;
}

// The units that a failed search has tried are all that it and their takers could have.
static void measure(const Demands *demands, Shortage *shortage) {
    *shortage = (Shortage){.available = bits_count(&demands->tried)};
    vector_each (const Demand, demand, &demands->values) {
        bool confined = true;
        bits_each (unit, &demand->units)
            confined &= bits_has(&demands->tried, unit);
        shortage->needed += confined;
    }
}

static bool find_shortage_while(Allocation *allocation, const Instruction *instruction,
                                bool reading, Shortage *shortage) {
    Demands demands = {0};
    list_demands(allocation, instruction, reading, &demands);
    bool found = false;
    for (uint32_t value = 0; !found && value < demands.values.count; value++) {
        bits_clear(&demands.tried);
        found = !match(&demands, value);
    }
    if (found)
        measure(&demands, shortage);
    vector_each (Demand, demand, &demands.values)
        vector_free(&demand->units);
    vector_free(&demands.values, &demands.takers, &demands.tried);
    return found;
}

// Whether an allocator could leave an operand on the stack, or do without the instruction.
static bool is_avoidable(const Function *function, const Instruction *instruction) {
    const Opcode *opcode = opcode_of(function, instruction);
    for (uint32_t index = 0; index < opcode->rewrite_count; index++)
        if (opcode->rewrites[index].kind == REWRITE_FOLD)
            return true;
    return instruction->debug || instruction->role != ROLE_INPUT ||
           is_move(function, instruction) ||
           words_contain("STACKMAP PATCHPOINT STATEPOINT FAKE_USE", opcode->name);
}

bool find_shortage(Allocation *allocation, const Instruction *instruction, Shortage *shortage) {
    return !is_avoidable(allocation->function, instruction) &&
           (find_shortage_while(allocation, instruction, true, shortage) ||
            find_shortage_while(allocation, instruction, false, shortage));
}
