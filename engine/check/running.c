// One run of a region: both versions' actions in turn, and then the edges that leave it.
#include "engine/check/proof.h"

void commit_writes(Proof *proof, Side side, const CodeAction *action) {
    if (proof->stopped)
        proof->state.staged.count = 0;
    if (!proof->state.staged.count)
        return;
    if (side == SIDE_BEFORE && proof->readers.count)
        stage_expressions(proof);
    state_commit(&proof->state, action);
}

static void stage_phis(Proof *proof, Side side, const Block *from, const Block *to) {
    vector_each (const EdgeMove, source, &proof->leaving[side][from->id]) {
        if (source->phi->code.block == to)
            stage_phi(proof, side, source);
    }
}

// For a trace, the writes of one edge's PHIs join the history, and the run ends.
static void stop_on_edge(Proof *proof) {
    commit_writes(proof, SIDE_BEFORE, NULL);
    proof->stopped = true;
}

void leave_region(Proof *proof, const CodeAction *early) {
    const PairedRegion *region = proof->region;
    vector_each (const RegionExit, exit, &region->exits) {
        const PairedRegion *to = exit->region;
        if (exit->early != early || proof->stopped ||
            (proof->phase != PHASE_SOLVING && to != proof->stop_edge))
            continue;
        const CellSet *needed[SIDE_COUNT];
        for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
            if (region->sides[side].tail)
                stage_phis(proof, side, region->sides[side].tail, to->sides[side].head);
            needed[side] = &proof->needed[side][to->sides[side].head->id];
        }
        if (proof->phase != PHASE_SOLVING) {
            stop_on_edge(proof);
            continue;
        }
        stage_expressions(proof);
        if (state_meet(&proof->state, needed, &proof->known[to->number]))
            bits_add(&proof->waiting, to->number);
    }
}

// The PHIs of a region's first block have acted on the edge to it. Any later block has one edge.
static void run_move(Proof *proof, Side side, const CodeAction *move) {
    const Instruction *code = &move->code;
    if (!is_phi(code)) {
        stage_move(proof, side, move);
    } else if (code->block != proof->region->sides[side].head &&
               move == proof->listings.sides[side].blocks[code->block->id].first) {
        stage_phis(proof, side, code->block->predecessors.items[0], code->block);
    }
    commit_writes(proof, side, move);
}

static void give_task_results(Proof *proof) {
    const Task *task = &vector_last(&proof->tasks);
    stage_losses(proof, SIDE_BEFORE, task->action);
    each_operand (operand, &task->action->code)
        if (operand_writes(operand) && !(operand->flags & IS_MARKER))
            stage_tokens(proof, cells_of(&proof->storage, SIDE_BEFORE, operand, 0),
                         run_of(proof, task, operand));
    commit_writes(proof, SIDE_BEFORE, task->action);
}

static const ListedBlock *block_of(const Proof *proof, const CodeAction *original) {
    return &proof->listings.sides[SIDE_BEFORE].blocks[original->code.block->id];
}

// Runs the earlier version to the region's end, or to where control may leave before that, and
// returns that action. A call that throws gives no results; an asm goto gives them on every edge.
static const CodeAction *run_before(Proof *proof, const CodeAction *paused) {
    const RegionSide *side = &proof->region->sides[SIDE_BEFORE];
    if (paused && paused == block_of(proof, paused)->throwing)
        give_task_results(proof);
    while (proof->ran < side->actions.count) {
        const CodeAction *action = side->actions.items[proof->ran++];
        if (action->kind != ACTION_WORK) {
            run_move(proof, SIDE_BEFORE, action);
            continue;
        }
        add_task(proof, action);
        stage_masks(proof, SIDE_BEFORE, action);
        commit_writes(proof, SIDE_BEFORE, action);
        if (action != block_of(proof, action)->throwing)
            give_task_results(proof);
        if (action == block_of(proof, action)->throwing ||
            action == block_of(proof, action)->jumping)
            return action;
    }
    return NULL;
}

static void receive_from_unwinder(Proof *proof, const Block *pad) {
    vector_each (const LiveIn, live_in, &pad->live_ins) {
        Operand reg = use_of(live_in->reg, 0);
        Cells names = cells_of(&proof->storage, SIDE_BEFORE, &reg, 0);
        for (uint32_t index = 0; index < names.count; index++) {
            if (cell_kind(&proof->storage, names.items[index]) != CELL_NAME)
                continue;
            Token token = state_new_tokens(&proof->state, 1);
            state_stage(&proof->state, names.items[index], token);
            state_stage(&proof->state, cell_twin(&proof->storage, names.items[index]), token);
        }
    }
    commit_writes(proof, SIDE_BEFORE, NULL);
}

static void count_added(Proof *proof, const CodeAction *action) {
    Tally *tally = tally_of(proof);
    bool repeats = action->from && action->from->kind == OPERAND_CONSTANT;
    check_added(proof, action);
    *(repeats ? &tally->repeats : action->bytes ? &tally->transfers : &tally->moves) += 1;
}

void run_region(Proof *proof, const PairedRegion *region) {
    const RegionSide *before = &region->sides[SIDE_BEFORE];
    proof->region = region;
    proof->ran = 0;
    proof->stopped = false;
    *tally_of(proof) = (Tally){0};
    state_enter(&proof->state, &proof->known[region->number]);
    if (before->tail && before->head->landing_pad)
        receive_from_unwinder(proof, before->head);
    const CodeAction *paused = run_before(proof, NULL);
    vector_each (const CodeAction *, next, &region->sides[SIDE_AFTER].actions) {
        const CodeAction *action = *next;
        if (action->kind != ACTION_WORK) {
            if (is_judging(proof))
                count_added(proof, action);
            run_move(proof, SIDE_AFTER, action);
            continue;
        }
        const CodeAction *original = pair_work(proof, action);
        commit_writes(proof, SIDE_AFTER, action);
        if (!original || original != paused)
            continue;
        if (paused == block_of(proof, paused)->jumping)
            leave_region(proof, paused);
        paused = run_before(proof, paused);
    }
    while (paused)
        paused = run_before(proof, paused);
    leave_region(proof, NULL);
    close_tasks(proof);
}
