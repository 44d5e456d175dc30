#include "engine/analysis/analyses.h"

static void free_analyses(Analyses *analyses) {
    Flow *flow = &analyses->flow;
    vector_free(&flow->layout, &flow->layout_position, &flow->order, &flow->order_position,
                &flow->dominator, &flow->preorder, &flow->enter, &flow->leave, &analyses->loops);
    arena_free(&analyses->loop_arena);
    vector_free(&analyses->frequencies);
    range_builder_free(&analyses->builder);
    vector_free(&analyses->open_segments, &analyses->written_units);
    free(analyses);
}

Analyses *analyses_begin(Function *function) {
    function->free_analyses = free_analyses;
    return function->analyses = memory_allocate(1, sizeof(Analyses));
}
