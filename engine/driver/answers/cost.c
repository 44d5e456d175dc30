// What the copies and the spill code of an allocation cost.
#include "engine/analysis/flow.h"
#include "engine/driver/answers/evidence.h"
#include "engine/driver/pipeline.h"
#include "engine/match/listing.h"

// Past this, allocating would take much longer than checking did.
enum { LARGEST_TO_COST = 2000 };

static bool is_spilled(const Function *function, const Operand *operand) {
    return is_virtual(register_in(operand)) &&
           virtual_of(function, operand->reg)->placement.spilled;
}

static Register place_of(const Function *function, const Operand *operand) {
    Register reg = register_in(operand);
    return is_virtual(reg) && assigned_to(function, reg) ? assigned_to(function, reg) : reg;
}

static void add_cost(Statistics *cost, const Function *function, const Instruction *instruction,
                     const NameTable *own_slots, double frequency) {
    const Operand *operands = instruction->operands;
    uint32_t spills = 0, reloads = 0;
    each_operand (operand, instruction) {
        const char *slot = spells_slot(operand) ? operand->text : NULL;
        bool added = operand->kind == OPERAND_STACK ||
                     (slot && names_find(own_slots, slot, strlen(slot)) == NAME_ABSENT);
        spills += added ? has_flag(function, instruction, OPCODE_STORES)
                        : is_spilled(function, operand) && operand_writes(operand);
        reloads += added ? has_flag(function, instruction, OPCODE_LOADS)
                         : is_spilled(function, operand) && operand_reads(operand);
    }
    bool copy = instruction->opcode == OP_COPY && !spills && !reloads &&
                place_of(function, operands) != place_of(function, operands + 1);
    cost->copies += copy;
    cost->spills += spills;
    cost->reloads += reloads;
    cost->copy_cost += copy * frequency;
    cost->spill_cost += spills * frequency;
    cost->reload_cost += reloads * frequency;
}

Statistics allocation_cost(const Function *before, Function *after) {
    if (after->problem)
        return function_statistics(after);
    OWNED NameTable own_slots = {0};
    each_entry (entry, before)
        each_operand (operand, entry)
            if (spells_slot(operand))
                names_intern(&own_slots, operand->text, 0);
    Statistics cost = {0};
    const double *frequencies = block_frequencies(after);
    each_block (block, after)
        each_instruction (instruction, block)
            if (!instruction->debug)
                add_cost(&cost, after, instruction, &own_slots, frequencies[block->id]);
    return cost;
}

bool own_cost(Module *problem, uint32_t index, const PassOptions *options, Statistics *cost) {
    Error ignored;
    Function *own = problem->functions.items[index].size <= LARGEST_TO_COST
                        ? module_read_function(problem, index, &ignored)
                        : NULL;
    if (!own)
        return false;
    // A file that asks for some passes alone is still to be allocated here.
    own->wishes.passes = NULL;
    PassOptions passes = *options;
    passes.no_check = true;
    bool done = pipeline_run(own, &passes, NULL, NULL, &ignored) && known_figures(own).spill_code;
    if (done)
        *cost = function_statistics(own);
    function_free(own);
    return done;
}
