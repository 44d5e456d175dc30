// A move is ready when no other pending move reads its destination. Doing one may make others
// ready. When none is, the rest lie on cycles, and saving one source elsewhere opens its cycle:
//
//     r1 <- r2                r3 = r2      saved; the first move is now r1 <- r3
//     r2 <- r1        =>      r2 = r1
//                             r1 = r3
//
// With no free register the source is saved on the stack. A move from slot to slot passes through
// a register; if none is free, one is borrowed: stored before, and loaded again after.
#include "engine/alloc/parallel_move.h"

#include "engine/base/heap.h"

// A stack slot or a family of registers. A home counts once for each of its units.
typedef struct Site {
    uint32_t epoch;
    uint32_t readers; // among the pending moves
    uint32_t writer;  // 1 + the pending move that writes it, or 0
    bool settled;     // it holds what it must hold in the end
    uint32_t holder;  // the register whose contents it stores
    bool mixed;       // there are several, so saving one would not do
} Site;

static uint32_t site_count(const Target *target, Home home) {
    return is_register_home(home) ? target->registers.items[home].units.count
                                  : !!(home & HOME_SLOT);
}

static uint32_t site_number(const Target *target, Home home, uint32_t index) {
    return is_register_home(home)
               ? target->units.items[target->registers.items[home].units.items[index].unit].family
               : target->registers.count + home_number(home);
}

// The pointer lasts until another slot's is asked for.
static Site *site_at(ParallelMove *parallel, Home home, uint32_t index) {
    uint32_t number = site_number(parallel->target, home, index);
    vector_extend(&parallel->sites, MAXIMUM(number + 1, parallel->target->registers.count));
    Site *site = &parallel->sites.items[number];
    if (site->epoch != parallel->epoch)
        *site = (Site){.epoch = parallel->epoch};
    return site;
}

#define each_site(site, parallel, home)                                                            \
    for (uint32_t site##_index = 0; site##_index < site_count((parallel)->target, home);           \
         site##_index++)                                                                           \
        for (Site *site = site_at(parallel, home, site##_index); site; (site) = NULL)

static uint32_t times_in(const Target *target, Home home, uint32_t site) {
    uint32_t times = 0;
    for (uint32_t index = 0; index < site_count(target, home); index++)
        times += site_number(target, home, index) == site;
    return times;
}

bool homes_overlap(const Target *target, Home one, Home other) {
    for (uint32_t index = 0; index < site_count(target, one); index++)
        if (times_in(target, other, site_number(target, one, index)))
            return true;
    return one == other;
}

static bool is_in_use(const Site *site) {
    return site->settled || site->readers;
}

static void fill(ParallelMove *parallel, Home home, bool for_good) {
    each_site (site, parallel, home) {
        site->mixed = is_in_use(site) && (site->mixed || site->holder != home);
        site->holder = home;
        site->settled |= for_good;
        site->readers += !for_good;
    }
}

void parallel_move_begin(ParallelMove *parallel) {
    parallel->epoch++;
    parallel->moves.count = parallel->ready.count = parallel->unsaved.count = 0;
    parallel->pending = parallel->spares = parallel->spares_unread = 0;
}

void parallel_move_keep(ParallelMove *parallel, uint32_t physical) {
    fill(parallel, physical, true);
}

void parallel_move_add(ParallelMove *parallel, Home to, Home from, const Numbers *registers) {
    vector_push(&parallel->moves, (PendingMove){to, from, registers, .done = to == from});
    fill(parallel, from, to == from);
    if (to == from)
        return;
    parallel->pending++;
    each_site (site, parallel, to)
        site->writer = parallel->moves.count;
}

// In a heap, the highest rank comes first, and then the earliest move.
static void push_move(Keys *heap, uint32_t rank, uint32_t index) {
    heap_push(heap, (uint64_t)rank << 32 | ~index);
}

static uint32_t pop_move(Keys *heap) {
    return ~(uint32_t)heap_pop(heap);
}

// A move does not wait for itself: a copy between overlapping tuples goes in the safe direction.
static void see_if_ready(ParallelMove *parallel, uint32_t index) {
    const Target *target = parallel->target;
    PendingMove *move = &parallel->moves.items[index];
    if (move->ready || move->done)
        return;
    each_site (site, parallel, move->to) {
        if (site->readers > times_in(target, move->from, site_number(target, move->to, site_index)))
            return;
    }
    move->ready = true;
    // Stores free registers and loads fill them, so slot-to-slot moves are best off in between.
    push_move(&parallel->ready, 2U * !is_register_home(move->to) + is_register_home(move->from),
              index);
}

void parallel_move_start(ParallelMove *parallel) {
    for (uint32_t index = 0; index < parallel->moves.count; index++) {
        see_if_ready(parallel, index);
        // A spare at one end would turn a move with a slot at the other into a slot-to-slot one.
        const PendingMove *move = &parallel->moves.items[index];
        push_move(&parallel->unsaved,
                  2U * is_register_home(move->from) + is_register_home(move->to), index);
    }
}

static void release(ParallelMove *parallel, Home source) {
    each_site (site, parallel, source)
        site->readers--;
    each_site (site, parallel, source) {
        if (site->writer)
            see_if_ready(parallel, site->writer - 1);
    }
    if (source & HOME_SPARE && !--parallel->spares_unread)
        parallel->spares = 0;
}

// With `for_long`, no pending move may write it either.
static uint32_t free_register(ParallelMove *parallel, const Numbers *registers, bool for_long) {
    each_item (uint32_t, physical, registers) {
        bool taken = false;
        each_site (site, parallel, physical)
            taken |= is_in_use(site) || (for_long && site->writer);
        if (!taken)
            return physical;
    }
    return 0;
}

static uint32_t register_to_borrow(ParallelMove *parallel, const Numbers *registers) {
    each_item (uint32_t, physical, registers) {
        bool mixed = false;
        each_site (site, parallel, physical)
            mixed |= is_in_use(site) && site->mixed;
        if (!mixed)
            return physical;
    }
    return 0;
}

// What the carrier overlaps may be wider than it, or several registers.
static void save_holders(ParallelMove *parallel) {
    Turn *turn = &parallel->turn;
    each_site (site, parallel, turn->carrier) {
        bool needless = !is_in_use(site);
        vector_each (Transfer, earlier, &turn->transfers)
            needless |= earlier->from == site->holder;
        Home spare = HOME_SPARE | (parallel->spares + turn->transfers.count);
        if (!needless)
            vector_push(&turn->transfers, (Transfer){spare, site->holder, true});
    }
}

static bool plan_transfers(ParallelMove *parallel, const Numbers *registers) {
    Turn *turn = &parallel->turn;
    turn->transfers.count = turn->carrier = 0;
    turn->borrowed = false;
    if (is_register_home(turn->to) || is_register_home(turn->from)) {
        vector_push(&turn->transfers, (Transfer){turn->to, turn->from, false});
        return true;
    }
    turn->carrier = free_register(parallel, registers, false);
    turn->borrowed = !turn->carrier;
    if (turn->borrowed && !(turn->carrier = register_to_borrow(parallel, registers)))
        return false;
    save_holders(parallel);
    uint32_t saves = turn->transfers.count;
    vector_push(&turn->transfers, (Transfer){turn->carrier, turn->from, false});
    vector_push(&turn->transfers, (Transfer){turn->to, turn->carrier, false});
    for (uint32_t index = 0; index < saves; index++) {
        Transfer save = turn->transfers.items[index];
        vector_push(&turn->transfers, (Transfer){save.from, save.to, true});
    }
    return true;
}

static bool holds_up_another(ParallelMove *parallel, uint32_t index) {
    const PendingMove *move = &parallel->moves.items[index];
    each_site (site, parallel, move->from) {
        if (!move->done && site->writer && site->writer != index + 1)
            return true;
    }
    return false;
}

static bool break_cycle(ParallelMove *parallel) {
    Turn *turn = &parallel->turn;
    do
        turn->move = pop_move(&parallel->unsaved);
    while (!holds_up_another(parallel, turn->move));
    PendingMove *move = &parallel->moves.items[turn->move];
    turn->from = move->from;
    turn->to = free_register(parallel, move->registers, true);
    if (!turn->to) {
        turn->to = HOME_SPARE | parallel->spares++;
        parallel->spares_unread++;
    }
    if (!plan_transfers(parallel, move->registers))
        return false;
    move->from = turn->to;
    fill(parallel, turn->to, false);
    release(parallel, turn->from);
    return true;
}

bool parallel_move_next(ParallelMove *parallel) {
    Turn *turn = &parallel->turn;
    turn->breaks_cycle = !parallel->ready.count;
    if (turn->breaks_cycle)
        return break_cycle(parallel);
    turn->move = pop_move(&parallel->ready);
    PendingMove *move = &parallel->moves.items[turn->move];
    turn->to = move->to;
    turn->from = move->from;
    if (!plan_transfers(parallel, move->registers))
        return false;
    move->done = true;
    parallel->pending--;
    release(parallel, move->from);
    fill(parallel, move->to, true);
    each_site (site, parallel, move->to)
        site->writer = 0;
    return true;
}

void parallel_move_free(ParallelMove *parallel) {
    vector_free(&parallel->moves, &parallel->turn.transfers, &parallel->sites, &parallel->ready,
                &parallel->unsaved);
}
