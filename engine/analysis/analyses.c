#include "engine/analysis/analyses.h"

static void free_analyses(Analyses *analyses) {
    Flow *flow = &analyses->flow;
    vector_free(&flow->layout);
    vector_free(&flow->layout_position);
    vector_free(&flow->order);
    vector_free(&flow->order_position);
    vector_free(&flow->dominator);
    vector_free(&flow->preorder);
    vector_free(&flow->enter);
    vector_free(&flow->leave);
    vector_free(&analyses->loops);
    arena_free(&analyses->loop_arena);
    vector_free(&analyses->frequencies);
    range_builder_free(&analyses->builder);
    vector_free(&analyses->open_segments);
    vector_free(&analyses->written_units);
    free(analyses);
}

Analyses *analyses_of(Function *function) {
    if (!function->analyses) {
        function->analyses = memory_allocate(1, sizeof(Analyses));
        function->free_analyses = free_analyses;
    }
    return function->analyses;
}
