// The addresses of .tac and Bril code. Each result is followed through copies, sums and constants.
// Any other value goes by its register and its def, so this holds before SSA and after allocation.
#include "engine/analysis/memory/map.h"

#include "engine/analysis/flow.h"
#include "engine/analysis/intervals.h"
#include "engine/target/teaching.h"

typedef struct Evaluator {
    Function *function;
    Address *results; // by entry id
    Slot *last_defs;  // by physical register; good only if it lies in the current block
    const Instruction *at;
} Evaluator;

static Address opaque(Slot def, Register reg) {
    return (Address){.known = true, .terms = {(uint64_t)def << 32 | reg}};
}

static Address own_result(const Evaluator *evaluator, ObjectKind kind, uint32_t object) {
    Address result = opaque(slot_at(evaluator->at, SLOT_REGISTER), 0);
    result.kind = kind;
    result.object = object;
    return result;
}

// Where the value that the instruction reads is defined, or 0.
static Slot def_read(const Evaluator *evaluator, Register reg) {
    Function *function = evaluator->function;
    const Block *block = evaluator->at->block;
    if (!is_virtual(reg)) {
        Slot def = evaluator->last_defs[reg];
        return slot_entry(function, def)->block == block ? def : block_start(block);
    }
    const Range *range = range_of(function, reg);
    uint32_t value = range_value_at(function, range, slot_at(evaluator->at, SLOT_BLOCK));
    return value == NO_VALUE ? 0 : range->values.items[value];
}

static Address value_of(const Evaluator *evaluator, uint32_t index) {
    if (index >= evaluator->at->operand_count)
        return (Address){0};
    const Operand *operand = &evaluator->at->operands[index];
    if (operand->kind == OPERAND_IMMEDIATE)
        return (Address){.known = true, .offset = (uint64_t)operand->immediate};
    Slot def = operand_reads(operand) && operand->reg ? def_read(evaluator, operand->reg) : 0;
    const Address *result = &evaluator->results[slot_entry_id(def)];
    return !def || result->known ? *result : opaque(def, operand->reg);
}

// Of operand `first` and the next.
static Address sum_of(const Evaluator *evaluator, uint32_t first, bool subtract) {
    Address left = value_of(evaluator, first), right = value_of(evaluator, first + 1), sum;
    right.offset = subtract ? -right.offset : right.offset;
    bool simple = left.known && right.known && !(subtract && right.terms[0]) &&
                  address_add(&sum, &left, &right);
    return simple ? sum : own_result(evaluator, left.kind, left.object);
}

static Address result_of(const Evaluator *evaluator, uint32_t operation) {
    if (operation == DO_ADD || operation == DO_POINTER_ADD || operation == DO_SUBTRACT)
        return sum_of(evaluator, 1, operation == DO_SUBTRACT);
    if (operation == DO_INTEGER || operation == OP_COPY)
        return value_of(evaluator, 1);
    if (operation == DO_ALLOCATE)
        return own_result(evaluator, OBJECT_ALLOCATION, evaluator->at->id);
    return operation == DO_PARAMETER ? own_result(evaluator, OBJECT_OUTSIDE, 0) : (Address){0};
}

static void evaluate(Evaluator *evaluator, MemoryLine *line) {
    const Instruction *at = evaluator->at;
    uint32_t operation = teaching_operation(evaluator->function->target, at->opcode);
    evaluator->results[at->id] = result_of(evaluator, operation);
    line->allocates = operation == DO_ALLOCATE;
    if (line->allocates)
        line->address = evaluator->results[at->id];
    else if (operation == DO_READ_CELL || operation == DO_WRITE_CELL)
        line->address = sum_of(evaluator, operation == DO_READ_CELL, false);
    else if (operation == DO_FREE || operation == DO_LOAD || operation == DO_STORE)
        line->address = value_of(evaluator, operation == DO_LOAD);
    line->address.size = !line->allocates && operation != DO_FREE;
    each_operand (operand, at)
        if (is_physical(register_in(operand)) && operand_writes(operand))
            evaluator->last_defs[operand->reg] = slot_at(at, SLOT_REGISTER);
}

void find_teaching_addresses(MemoryMap *map) {
    Function *function = map->ssa.function;
    Evaluator evaluator = {function, memory_allocate(function->entries.count, sizeof(Address)),
                           memory_allocate(function->target->registers.count, sizeof(Slot)), NULL};
    const Flow *flow = flow_of(function);
    each_item (Block *, block, &flow->order) {
        each_instruction (instruction, block) {
            evaluator.at = instruction;
            evaluate(&evaluator, &map->lines.items[instruction->id]);
        }
    }
    free(evaluator.results);
    free(evaluator.last_defs);
}
