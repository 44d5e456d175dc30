#include "engine/ir/observer.h"

#include "engine/ir/causes.h"
#include "engine/ir/question.h"

void function_observe(Function *function, const Observer *observer) {
    Reporter *reporter = function->reporter;
    if (reporter) {
        Step *step = &reporter->step;
        vector_free(&step->details);
        vector_free(&step->edges);
        vector_free(&step->decisions);
        vector_free(&reporter->chain_ends);
        vector_free(&step->question.registers);
        vector_free(&step->question.entries);
        vector_free(&step->question.answers);
        vector_free(&step->registers);
        vector_free(&step->entries);
        vector_free(&step->changes.insertions);
        vector_free(&step->changes.entries);
        vector_free(&step->changes.blocks);
        vector_free(&step->changes.registers);
        vector_free(&step->changes.intervals);
        vector_free(&step->changes.physical_blocks);
        vector_free(&reporter->entries);
        vector_free(&reporter->blocks);
        vector_free(&reporter->registers);
        vector_free(&reporter->intervals);
        vector_free(&reporter->physical_blocks);
        vector_free(&step->changes.accesses);
        vector_free(&reporter->accesses);
        vector_free(&step->changes.indexes);
        vector_free(&reporter->indexes);
        arena_free(&reporter->arena);
        text_free(&reporter->words);
        free(reporter);
    }
    function->reporter = observer ? memory_allocate(1, sizeof *reporter) : NULL;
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
