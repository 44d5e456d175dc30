// After allocation a PHI's result and sources are physical registers or stack slots, and all the
// PHIs of a block act at once as control crosses an edge. So each edge gets one parallel move:
//
//     bb.3:  $r1 = PHI $r2 bb.1, $r1 bb.2        bb.1:  $r3 = COPY $r2
//            $r2 = PHI $r1 bb.1, $r2 bb.2   =>          $r2 = COPY $r1
//                                                       $r1 = COPY $r3
//
// The PHIs stay, naming where each value is by now, until every edge is done. So the code is right
// at every step. Only copies, stores and loads are made, and those leave the flags alone.
#include "engine/passes/phi_elimination/phi_elimination.h"

#include "engine/alloc/allocation.h"
#include "engine/alloc/code/forms.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"
#include "engine/passes/edges.h"
#include "engine/passes/phi_elimination/move_graph.h"

// The slot that stands for one of the resolver's spares, at one size.
typedef struct Spare {
    Home home;
    uint32_t slot;
} Spare;

typedef struct LateLowering {
    const Run *run;
    Function *function;
    Numbers *orders; // by class, filled in when first needed
    VECTOR(Spare) spares;
    ParallelMove parallel;
    Arrivals arrivals; // of the block in hand, grouped by edge
    Arrivals moving;   // of the edge in hand, by move
    Instruction *next; // where its code goes
} LateLowering;

static Home home_of(const Operand *operand) {
    return operand->kind == OPERAND_STACK ? HOME_SLOT | operand->number : operand->reg;
}

static bool is_undefined(const Arrival *arrival) {
    return source_of(arrival)->flags & IS_UNDEF;
}

// A register that is live into a block must be defined on every edge, if only in name.
static bool needs_code(const Arrival *arrival) {
    return is_undefined(arrival) ? arrival->phi->operands[0].kind == OPERAND_REGISTER
                                 : home_of(source_of(arrival)) != home_of(arrival->phi->operands);
}

// An unread result may share its register with a later PHI's, so it must not be written.
static bool is_unread(const Instruction *phi) {
    return phi->operands[0].flags & IS_DEAD;
}

static void gather_arrivals(LateLowering *late, const Block *block) {
    OWNED Arrivals all = arrivals_by_edge(late->function, block);
    late->arrivals.count = 0;
    vector_each (Arrival, arrival, &all)
        if (!is_unread(arrival->phi))
            vector_push(&late->arrivals, *arrival);
}

static const Arrival *edge_end(const LateLowering *late, const Arrival *first) {
    const Arrival *end = first;
    while (end < late->arrivals.items + late->arrivals.count && edge_of(end) == edge_of(first))
        end++;
    return end;
}

static void add_live_in(LiveIns *live_ins, Register reg) {
    vector_each (LiveIn, earlier, live_ins)
        if (earlier->reg == reg)
            return;
    if (reg)
        vector_push(live_ins, (LiveIn){reg, ALL_LANES});
}

static void extend_live_ins(Function *function, Block *block, LiveIns *more) {
    vector_each (LiveIn, live_in, &block->live_ins)
        add_live_in(more, live_in->reg);
    edit_set_live_ins(function, block, more->items, more->count);
    vector_free(more);
}

static void give_edge_a_block(LateLowering *late, const Arrival *first, const Arrival *end) {
    Function *function = late->function;
    Block *from = edge_of(first), *to = first->phi->block;
    bool needed = false;
    for (const Arrival *arrival = first; arrival < end; arrival++)
        needed |= needs_code(arrival);
    if (!needed || edge_is_block_end(function, from))
        return;
    Block *middle = split_edge(function, from, to);
    LiveIns sources = {0};
    for (; first < end; first++)
        if (!is_undefined(first))
            add_live_in(&sources, register_in(source_of(first)));
    extend_live_ins(function, middle, &sources);
    explain_about(function, middle->label);
    explain(function, STEP_SPLIT_EDGE, "needs-moves",
            "Split the edge from {} to {} with {}: it needs moves, which must run on that edge "
            "alone, after the branch.",
            from, to, middle);
}

// Making the instructions

static bool can_transfer(const Function *function, uint32_t number, Register physical) {
    const RegisterClass *classes = function->target->classes.items;
    const ClassVariant *code = &function->variant->classes.items[number];
    return classes[number].allocatable && !classes[number].scalable && code->spill.opcode &&
           bits_has(&classes[number].members, physical) &&
           (!code->spill_class || bits_has(&classes[code->spill_class].members, physical));
}

// A class whose spill code suits the register: one of the size of `like`, or with 0 the widest.
static uint32_t transfer_class(const Function *function, Register physical, uint32_t like) {
    const RegisterClass *classes = function->target->classes.items;
    uint32_t best = like && can_transfer(function, like, physical) ? like : 0;
    for (uint32_t number = 1; number < function->variant->classes.count && !(like && best);
         number++)
        if (can_transfer(function, number, physical) &&
            (like ? classes[number].spill_size == classes[like].spill_size
                  : !best || classes[number].spill_size > classes[best].spill_size))
            best = number;
    return best;
}

static Operand operand_for(LateLowering *late, Home home, uint32_t register_class) {
    Function *function = late->function;
    const RegisterClass *wanted = &function->target->classes.items[register_class];
    if (is_register_home(home))
        return use_of(home, 0);
    if (home & HOME_SLOT)
        return (Operand){.kind = OPERAND_STACK, .number = home_number(home)};
    vector_each (Spare, spare, &late->spares) {
        const SpillSlot *slot = &function->spill_slots.items[spare->slot];
        if (spare->home == home && slot->size == wanted->spill_size &&
            slot->alignment == wanted->spill_alignment)
            return (Operand){.kind = OPERAND_STACK, .number = spare->slot};
    }
    uint32_t slot = edit_new_spill_slot(function, wanted->spill_size, wanted->spill_alignment);
    vector_push(&late->spares, (Spare){home, slot});
    return (Operand){.kind = OPERAND_STACK, .number = slot};
}

// NULL if the register has no spill code.
static Instruction *insert_transfer(LateLowering *late, const Transfer *transfer,
                                    const Instruction *phi) {
    Function *function = late->function;
    bool stores = !is_register_home(transfer->to);
    if (!stores && is_register_home(transfer->from))
        return edit_insert_copy(function, late->next, def_of(transfer->to, 0),
                                use_of(transfer->from, 0), ROLE_PHI_SOURCE, phi);
    Operand reg = stores ? use_of(transfer->from, 0) : def_of(transfer->to, 0);
    uint32_t like = transfer->borrows ? 0 : phi->kept_class;
    uint32_t chosen = transfer_class(function, reg.reg, like);
    if (!chosen)
        return NULL;
    const ClassVariant *code = &function->variant->classes.items[chosen];
    Operand slot = operand_for(late, stores ? transfer->to : transfer->from, like ? like : chosen);
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model = spill_instruction(code, reg, slot.number,
                                          transfer->borrows ? reg.reg : phi->subject, operands);
    model.origin = transfer->borrows ? NULL : phi;
    return edit_insert(function, late->next, &model);
}

// One edge

static void explain_turn(Function *function, const Turn *turn, Register subject, const char *to,
                         const char *from) {
    const char *way = "";
    if (turn->carrier)
        way = phrase(function,
                     turn->borrowed ? " No instruction moves between slots, and no register is "
                                      "free, so borrow {r}: store it first, and load it back after."
                                    : " No instruction moves between slots, so it goes through "
                                      "{r}, which is free.",
                     turn->carrier);
    if (!turn->breaks_cycle)
        explain(function, STEP_MOVE,
                turn->borrowed  ? "borrowed-register"
                : turn->carrier ? "slot-to-slot"
                                : "ready",
                "Move {} to {}, for {r}: no pending move reads {}.{}", from, to, subject, to, way);
    else if (is_register_home(turn->to))
        explain(function, STEP_BREAK_CYCLE, "free-register",
                "Every pending move waits for another: a cycle. Save {} in {}, which is free, so "
                "that {} can be written.",
                from, to, from);
    else
        explain(function, STEP_BREAK_CYCLE, "stack",
                "Every pending move waits for another: a cycle. No register is free, so save {} on "
                "the stack, in {}.{}",
                from, to, way);
}

static bool fail_for_want_of_register(const LateLowering *late, const Instruction *phi) {
    Function *function = late->function;
    return fail_at(late->run->error,
                   (Location){function->file, phi->line ? phi->line : function->line, 0},
                   "the PHI for %s in %s needs a register that can be stored and loaded, and there "
                   "is none; use --phi early",
                   virtual_of(function, phi->subject)->name, function->name);
}

static bool take_turn(LateLowering *late) {
    Function *function = late->function;
    const Turn *turn = &late->parallel.turn;
    bool asks = asking(function) && late->parallel.pending > 1;
    explain_move_graph(function, &late->parallel, late->moving.items);
    if (asks)
        ask_for_ready_move(function, &late->parallel, late->moving.items);
    bool planned = parallel_move_next(&late->parallel);
    const Arrival *arrival = &late->moving.items[turn->move];
    Instruction *phi = arrival->phi;
    if (!planned)
        return fail_for_want_of_register(late, phi);
    Operand moved = operand_for(late, turn->to, phi->kept_class);
    const char *to = home_name(function, &moved), *from = home_name(function, source_of(arrival));
    if (asks)
        answer_chosen(function, "{}", turn->breaks_cycle ? "none" : to);
    if (asks && !turn->breaks_cycle)
        answer_wrong(function, "none\tno pending move reads {}", to);
    vector_each (const Transfer, transfer, &turn->transfers) {
        const Instruction *made = insert_transfer(late, transfer, phi);
        if (!made)
            return fail_for_want_of_register(late, phi);
        explain_about(function, made);
    }
    edit_operand(function, phi, arrival->index, moved);
    explain_turn(function, turn, phi->subject, to, from);
    return true;
}

static void gather_moves(LateLowering *late, const Arrival *first, const Arrival *end) {
    Function *function = late->function;
    parallel_move_begin(&late->parallel);
    vector_each (LiveIn, live_in, &first->phi->block->live_ins)
        parallel_move_keep(&late->parallel, live_in->reg);
    late->moving.count = 0;
    for (const Arrival *arrival = first; arrival < end; arrival++) {
        uint32_t register_class = arrival->phi->kept_class;
        Numbers *order = &late->orders[register_class];
        if (!order->count)
            list_class_order(function, register_class, late->run->options->register_limit, order);
        if (is_undefined(arrival))
            continue;
        vector_push(&late->moving, *arrival);
        parallel_move_add(&late->parallel, home_of(arrival->phi->operands),
                          home_of(source_of(arrival)), order);
    }
    parallel_move_start(&late->parallel);
}

static void explain_edge(LateLowering *late, const Arrival *first, const Arrival *end) {
    Function *function = late->function;
    uint32_t moves = late->parallel.pending;
    explain_about(function, first->phi);
    explain_heading(function, "PHI for\tgoes in\tcomes from");
    for (const Arrival *arrival = first; arrival < end; arrival++)
        explain_row(function, "{r}\t{}\t{}", arrival->phi->subject,
                    home_name(function, arrival->phi->operands),
                    is_undefined(arrival) ? "nowhere: it is undef"
                    : needs_code(arrival) ? home_name(function, source_of(arrival))
                                          : "the same place");
    if (moves)
        explain(function, STEP_PARALLEL_MOVE, "moves",
                "The edge from {} to {} needs a parallel move of {n value}: each source must be "
                "read before it is overwritten.",
                edge_of(first), first->phi->block, moves);
    else
        explain(function, STEP_PARALLEL_MOVE, "in-place",
                "The edge from {} to {} needs no move: each value is in its place already.",
                edge_of(first), first->phi->block);
}

static bool lower_edge(LateLowering *late, const Arrival *first, const Arrival *end) {
    Function *function = late->function;
    late->next = block_first_terminator(function, edge_of(first));
    gather_moves(late, first, end);
    explain_edge(late, first, end);
    while (late->parallel.pending)
        if (!take_turn(late))
            return false;
    for (const Arrival *arrival = first; arrival < end; arrival++) {
        if (!is_undefined(arrival) || !needs_code(arrival))
            continue;
        Register result = arrival->phi->operands[0].reg;
        explain_about(function, edit_insert_implicit_def(function, late->next, def_of(result, 0),
                                                         ROLE_PHI_SOURCE, arrival->phi));
        explain(function, STEP_UNDEFINED_SOURCE, "undefined-source",
                "Give {r} an IMPLICIT_DEF in {}, which costs nothing: {r} gets no defined value "
                "on this edge.",
                result, edge_of(first), arrival->phi->subject);
    }
    return true;
}

static void remove_phis(Function *function, Block *block) {
    Instruction *top = block_after_phis(function, block);
    LiveIns results = {0};
    uint32_t count = 0;
    for (Instruction *phi; is_phi(phi = block->label->next); count++) {
        Register result = is_unread(phi) ? 0 : register_in(phi->operands);
        if (is_unread(phi))
            explain_note(function, "Nothing reads {r}, so it needed no move.", phi->subject);
        if (result)
            keep_debug_number(function, phi, result, top);
        add_live_in(&results, result);
        edit_remove(function, phi);
    }
    extend_live_ins(function, block, &results);
    explain(function, STEP_REMOVE_PHIS, "edges-done",
            "Drop {n PHI} from {}: every edge now leaves each value in its place.", count, block);
}

static bool lower_block(LateLowering *late, Block *block) {
    gather_arrivals(late, block);
    const Arrival *all = late->arrivals.items;
    for (const Arrival *first = all, *end; first && first < all + late->arrivals.count; first = end)
        give_edge_a_block(late, first, end = edge_end(late, first));
    for (const Arrival *first = all, *end; first && first < all + late->arrivals.count; first = end)
        if (!lower_edge(late, first, end = edge_end(late, first)))
            return false;
    remove_phis(late->function, block);
    return true;
}

bool lower_phis_late(const Run *run) {
    Function *function = run->function;
    uint32_t class_count = function->target->classes.count;
    LateLowering late = {.run = run,
                         .function = function,
                         .orders = memory_allocate(class_count, sizeof(Numbers)),
                         .parallel = {.target = function->target}};
    bool good = true;
    each_block (block, function)
        if (good && is_phi(block->label->next) &&
            keep_going(function, "phi-elim", block->id, function->blocks.count))
            good = lower_block(&late, block);
    for (uint32_t index = 0; index < class_count; index++)
        vector_free(&late.orders[index]);
    free(late.orders);
    vector_free(&late.spares, &late.arrivals, &late.moving);
    parallel_move_free(&late.parallel);
    return good;
}
