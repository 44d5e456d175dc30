// Parallel moves, by simulation: every unit of storage holds a number, and in the end each
// destination must hold what its source did at the start.
#include "engine/alloc/parallel_move.h"

#include "tests/unit/fixture.h"

enum { CASES = 20000, MOST_VECTORS = 7, SLOTS = 6, SPARES = 40, WIDEST = 3, HALVES = 2 };

// AArch64's vector registers: $d1 is half of $q1, which is in $q0_q1, $q1_q2_q3 and others.
// A shape is how many $q registers a value takes; 0 is a $d.
typedef struct Machine {
    Target *target;
    uint32_t vector_count;
    Numbers registers[WIDEST + 1]; // by shape, then by first vector
    uint32_t vectors[MOST_VECTORS * HALVES];
    uint32_t slots[SLOTS][WIDEST * HALVES], spares[SPARES][WIDEST * HALVES];
} Machine;

typedef struct Value {
    Home home;
    uint32_t shape, halves[WIDEST * HALVES];
} Value;

typedef VECTOR(Value) Values;

typedef struct Tally {
    uint32_t cycles, stack_cycles, carried, borrowed, borrowed_wider;
} Tally;

static void name_registers(Machine *machine) {
    for (uint32_t shape = 0; shape <= WIDEST; shape++) {
        machine->registers[shape].count = 0;
        for (uint32_t first = 0; first + MAXIMUM(shape, 1) <= machine->vector_count; first++) {
            Text name = {0};
            for (uint32_t index = 0; index < MAXIMUM(shape, 1); index++)
                text_format(&name, "%s%c%u", index ? "_" : "", shape ? 'q' : 'd', first + index);
            vector_push(&machine->registers[shape],
                        target_register(machine->target, name.bytes, name.length));
            text_free(&name);
        }
    }
}

// Sets `*shape` if the home is a register.
static uint32_t *storage_of(Machine *machine, Home home, uint32_t *shape) {
    assert_true(is_register_home(home) || home_number(home) < (home & HOME_SLOT ? SLOTS : SPARES));
    if (!is_register_home(home))
        return (home & HOME_SLOT ? machine->slots : machine->spares)[home_number(home)];
    for (*shape = 0; *shape <= WIDEST; ++*shape)
        for (uint32_t first = 0; first < machine->registers[*shape].count; first++)
            if (machine->registers[*shape].items[first] == home)
                return &machine->vectors[(size_t)first * HALVES];
    fail_msg("register %u was not offered", home);
    return machine->vectors;
}

static size_t bytes_of(uint32_t shape) {
    return (shape ? shape * HALVES : 1) * sizeof(uint32_t);
}

static void run_transfer(Machine *machine, const Transfer *transfer) {
    uint32_t shape = 0;
    assert_true(is_register_home(transfer->to) || is_register_home(transfer->from));
    const uint32_t *from = storage_of(machine, transfer->from, &shape);
    uint32_t *to = storage_of(machine, transfer->to, &shape);
    memmove(to, from, bytes_of(shape));
    // Writing a $d clears the rest of its $q.
    if (!shape)
        to[1] = 0;
}

// A home for the shape that is not in `taken`, which has a bit for each vector, then each slot.
static Home pick_home(Machine *machine, uint64_t *seed, uint32_t shape, uint32_t *taken) {
    const Numbers *registers = &machine->registers[shape];
    uint32_t choice = fixture_random(seed, registers->count + SLOTS / 2);
    bool on_stack = choice >= registers->count;
    uint32_t slot = fixture_random(seed, SLOTS);
    uint32_t bits =
        on_stack ? 1U << (MOST_VECTORS + slot) : ((1U << MAXIMUM(shape, 1)) - 1) << choice;
    if (*taken & bits)
        return 0;
    *taken |= bits;
    return on_stack ? HOME_SLOT | slot : registers->items[choice];
}

// Scatters values about, then asks for some to stay and for copies of some elsewhere.
static void pose(Machine *machine, uint64_t *seed, ParallelMove *parallel, Values *wanted) {
    Values present = {0};
    uint32_t before = 0, after = 0, shapes = 1 + fixture_random(seed, WIDEST + 1);
    for (uint32_t tries = 1 + fixture_random(seed, 40), next = 1; tries; tries--) {
        Value value = {.shape = fixture_random(seed, shapes)};
        uint32_t earlier = before;
        if (!(value.home = pick_home(machine, seed, value.shape, &before)))
            continue;
        for (uint32_t half = 0; half < WIDEST * HALVES; half++)
            value.halves[half] = next++;
        memcpy(storage_of(machine, value.home, &value.shape), value.halves, bytes_of(value.shape));
        vector_push(&present, value);
        if (!is_register_home(value.home) || fixture_random(seed, 4))
            continue;
        after |= before & ~earlier;
        parallel_move_keep(parallel, value.home);
        vector_push(wanted, value);
    }
    for (uint32_t tries = 0; tries < 4 * present.count; tries++) {
        Value value = present.items[tries % present.count];
        Home from = value.home;
        if (!(value.home = pick_home(machine, seed, value.shape, &after)))
            continue;
        parallel_move_add(parallel, value.home, from, &machine->registers[value.shape]);
        vector_push(wanted, value);
    }
    vector_free(&present);
}

static void resolve(Machine *machine, ParallelMove *parallel, Tally *tally) {
    const Turn *turn = &parallel->turn;
    parallel_move_start(parallel);
    for (uint32_t turns = 0; parallel->pending; turns++) {
        assert_true(turns < 2 * parallel->moves.count && parallel_move_next(parallel));
        vector_each (const Transfer, transfer, &turn->transfers)
            run_transfer(machine, transfer);
        tally->cycles += turn->breaks_cycle;
        tally->stack_cycles += turn->breaks_cycle && !is_register_home(turn->to);
        tally->carried += turn->carrier && !turn->borrowed;
        tally->borrowed += turn->borrowed;
        tally->borrowed_wider += turn->borrowed && turn->transfers.items[0].from != turn->carrier;
    }
}

static void every_value_arrives_and_nothing_kept_is_lost(void **state) {
    (void)state;
    Machine machine = {.target = target_built_in("aarch64")};
    ParallelMove parallel = {.target = machine.target};
    Values wanted = {0};
    Tally tally = {0};
    for (uint64_t index = 0; index < CASES; index++) {
        uint64_t seed = index;
        machine.vector_count = WIDEST + fixture_random(&seed, MOST_VECTORS - WIDEST + 1);
        name_registers(&machine);
        wanted.count = 0;
        parallel_move_begin(&parallel);
        pose(&machine, &seed, &parallel, &wanted);
        resolve(&machine, &parallel, &tally);
        vector_each (Value, value, &wanted)
            if (memcmp(storage_of(&machine, value->home, &value->shape), value->halves,
                       bytes_of(value->shape)) != 0)
                fail_msg("case %u loses a value", (uint32_t)index);
    }
    assert_true(tally.cycles > tally.stack_cycles && tally.stack_cycles && tally.carried &&
                tally.borrowed > tally.borrowed_wider && tally.borrowed_wider);
    for (uint32_t shape = 0; shape <= WIDEST; shape++)
        vector_free(&machine.registers[shape]);
    vector_free(&wanted);
    parallel_move_free(&parallel);
    target_free(machine.target);
}

static uint32_t count_cycles(const uint32_t *sources, uint32_t count) {
    uint32_t cycles = 0;
    for (uint32_t first = 0; first < count; first++) {
        uint32_t at = sources[first];
        for (uint32_t steps = 0; steps < count && at > first; steps++)
            at = sources[at];
        cycles += at == first && sources[first] != first;
    }
    return cycles;
}

// With a register to spare, no order does with fewer.
static void a_permutation_takes_one_copy_a_move_and_one_a_cycle(void **state) {
    (void)state;
    enum { COUNT = MOST_VECTORS - 1 };
    Machine machine = {.target = target_built_in("aarch64"), .vector_count = MOST_VECTORS};
    ParallelMove parallel = {.target = machine.target};
    name_registers(&machine);
    const Numbers *registers = &machine.registers[1];
    for (uint64_t index = 0, seed = 0; index < CASES / 10; index++) {
        uint32_t sources[COUNT] = {0}, moves = 0, copies = 0;
        for (uint32_t to = 0; to < COUNT; to++) {
            uint32_t other = fixture_random(&seed, to + 1);
            sources[to] = sources[other];
            sources[other] = to;
        }
        parallel_move_begin(&parallel);
        for (uint32_t to = 0; to < COUNT; to++) {
            parallel_move_add(&parallel, registers->items[to], registers->items[sources[to]],
                              registers);
            moves += sources[to] != to;
        }
        parallel_move_start(&parallel);
        while (parallel.pending && parallel_move_next(&parallel))
            copies += parallel.turn.transfers.count;
        assert_int_equal(copies, moves + count_cycles(sources, COUNT));
    }
    for (uint32_t shape = 0; shape <= WIDEST; shape++)
        vector_free(&machine.registers[shape]);
    parallel_move_free(&parallel);
    target_free(machine.target);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_arrives_and_nothing_kept_is_lost),
        cmocka_unit_test(a_permutation_takes_one_copy_a_move_and_one_a_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
