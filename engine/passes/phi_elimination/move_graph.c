#include "engine/passes/phi_elimination/move_graph.h"

#include "engine/ir/naming.h"
#include "engine/ir/question.h"

// The table takes quadratic time, at each move.
enum { MOST_MOVES_SHOWN = 64 };

const char *home_name(Function *function, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER || !explaining(function))
        return phrase(function, "{r}", operand->reg);
    OWNED Text text = {0};
    print_spill_slot(&text, function, operand->number);
    return phrase(function, "{}", text.bytes);
}

static const char *destination_name(Function *function, const Arrival *arrival) {
    return home_name(function, arrival->phi->operands);
}

static const char *source_name(Function *function, const Arrival *arrival) {
    return home_name(function, source_of(arrival));
}

// The first pending move, from `other` on, that reads this one's destination; else the count.
static uint32_t next_reader(const ParallelMove *parallel, uint32_t move, uint32_t other) {
    const PendingMove *moves = parallel->moves.items;
    while (other < parallel->moves.count &&
           (other == move || moves[other].done ||
            !homes_overlap(parallel->target, moves[move].to, moves[other].from)))
        other++;
    return other;
}

static const char *readers_of(Function *function, const ParallelMove *parallel,
                              const Arrival *arrivals, uint32_t move) {
    WordList readers = {.most = UINT32_MAX};
    for (uint32_t other = 0; (other = next_reader(parallel, move, other)) < parallel->moves.count;
         other++)
        list_add(function, &readers, "{} <- {}", destination_name(function, &arrivals[other]),
                 source_name(function, &arrivals[other]));
    return list_phrase(function, &readers);
}

// The pending move that overwrites this one's source; else the count.
static uint32_t writer_of(const ParallelMove *parallel, uint32_t move) {
    uint32_t other = 0;
    while (other < parallel->moves.count &&
           (parallel->moves.items[other].done || next_reader(parallel, other, move) != move))
        other++;
    return other;
}

// Each cycle is told once, from its first move.
static void explain_cycle_from(Function *function, const ParallelMove *parallel,
                               const Arrival *arrivals, uint32_t first) {
    const char *path = destination_name(function, &arrivals[first]);
    uint32_t move = first, count = parallel->moves.count;
    for (uint32_t length = 0; length < count; length++) {
        move = writer_of(parallel, move);
        if (move == count || move < first)
            return;
        path = phrase(function, "{} <- {}", path, destination_name(function, &arrivals[move]));
        if (move == first) {
            explain_note(function, "Cycle: {}.", path);
            return;
        }
    }
}

void explain_move_graph(Function *function, const ParallelMove *parallel, const Arrival *arrivals) {
    const PendingMove *moves = parallel->moves.items;
    if (!explaining(function) || !parallel->pending)
        return;
    if (parallel->moves.count > MOST_MOVES_SHOWN) {
        explain_note(function, "Pending: {n move}, of too many to list.", parallel->pending);
        return;
    }
    explain_heading(function, "pending move\tfor\twaits for");
    for (uint32_t move = 0; move < parallel->moves.count; move++)
        if (!moves[move].done)
            explain_row(function, "{} <- {}\t{r}\t{}", destination_name(function, &arrivals[move]),
                        source_name(function, &arrivals[move]), arrivals[move].phi->subject,
                        moves[move].ready ? "nothing"
                                          : readers_of(function, parallel, arrivals, move));
    for (uint32_t move = 0; move < parallel->moves.count; move++)
        if (!moves[move].done && !moves[move].ready)
            explain_cycle_from(function, parallel, arrivals, move);
}

void ask_for_ready_move(Function *function, const ParallelMove *parallel, const Arrival *arrivals) {
    WordList pending = {.most = UINT32_MAX};
    for (uint32_t move = 0; move < parallel->moves.count; move++)
        if (!parallel->moves.items[move].done)
            list_add(function, &pending, "{} gets {}", destination_name(function, &arrivals[move]),
                     source_name(function, &arrivals[move]));
    ask(function, "These moves are pending: {}. Which destination can be written next, or none?",
        list_phrase(function, &pending));
    for (uint32_t move = 0; move < parallel->moves.count; move++) {
        const char *name = destination_name(function, &arrivals[move]);
        if (parallel->moves.items[move].done)
            answer_wrong(function, "{}\tit has its value already", name);
        else if (parallel->moves.items[move].ready)
            answer_right(function, "{}\tno pending move reads it", name);
        else
            answer_wrong(function, "{}\tit is still needed by {}", name,
                         readers_of(function, parallel, arrivals, move));
    }
}
