#include "engine/ir/observer.h"

#include "engine/ir/causes.h"
#include "engine/ir/question.h"

static void reporter_free(Reporter *reporter) {
    Step *step = &reporter->step;
    Changes *changes = &step->changes;
    vector_free(&step->details, &step->registers, &step->entries, &step->decisions, &step->edges,
                &step->question.registers, &step->question.entries, &step->question.answers);
    vector_free(&changes->insertions, &changes->entries, &changes->blocks, &changes->registers,
                &changes->intervals, &changes->physical_blocks, &changes->accesses,
                &changes->indexes);
    vector_free(&reporter->chain_ends, &reporter->entries, &reporter->blocks, &reporter->registers,
                &reporter->intervals, &reporter->physical_blocks, &reporter->accesses,
                &reporter->indexes);
    arena_free(&reporter->arena);
    text_free(&reporter->words);
    free(reporter);
}

void function_observe(Function *function, const Observer *observer) {
    if (function->reporter)
        reporter_free(function->reporter);
    function->reporter = observer ? memory_allocate(1, sizeof(Reporter)) : NULL;
    if (!observer)
        return;
    function->reporter->observer = *observer;
    function->reporter->known_virtuals = function->virtuals.count;
    function->reporter->asking = MAXIMUM(function_instruction_count(function),
                                         function->blocks.count) <= MOST_QUIZZED_INSTRUCTIONS;
}

void observer_note(Numbers *list, Bits *listed, uint32_t item) {
    if (bits_has(listed, item & ~VIRTUAL_BIT))
        return;
    bits_add(listed, item & ~VIRTUAL_BIT);
    vector_push(list, item);
}

static void forget(Numbers *list, Bits *listed) {
    while (list->count)
        bits_remove(listed, vector_pop(list) & ~VIRTUAL_BIT);
}

void observer_begin_pass(Function *function, const char *name) {
    Reporter *reporter = function->reporter;
    vector_push_in(&function->arena, &function->passes_run, name);
    if (reporter && reporter->observer.begin_pass)
        reporter->observer.begin_pass(reporter->observer.context, function, name);
}

void observer_end_step(Function *function) {
    Reporter *reporter = function->reporter;
    Step *step = &reporter->step;
    add_implied_decisions(function);
    if (!function->cancelled &&
        !reporter->observer.step(reporter->observer.context, function, step))
        function->cancelled = true;
    step->details.count = step->registers.count = step->entries.count = 0;
    step->question.text = NULL;
    step->edges.count = 0;
    step->decisions.count = 0;
    step->compared.given = false;
    step->changes.insertions.count = step->question.answers.count = 0;
    forget(&step->changes.entries, &reporter->entries);
    forget(&step->changes.accesses, &reporter->accesses);
    forget(&step->changes.indexes, &reporter->indexes);
    forget(&step->changes.blocks, &reporter->blocks);
    forget(&step->changes.registers, &reporter->registers);
    forget(&step->changes.intervals, &reporter->intervals);
    forget(&step->changes.physical_blocks, &reporter->physical_blocks);
    arena_free(&reporter->arena);
    reporter->steps++;
}
