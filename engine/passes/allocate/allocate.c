// The `allocate` pass: what comes before and after whichever allocator was chosen.
#include "engine/alloc/allocators.h"

#include "engine/alloc/allocation.h"
#include "engine/alloc/code/components.h"
#include "engine/alloc/spiller.h"
#include "engine/analysis/obstacles.h"
#include "engine/analysis/statistics.h"
#include "engine/ir/explain.h"
#include "engine/passes/passes.h"
#include "engine/passes/phi_elimination/phi_elimination.h"

#include <strings.h>

// The default comes first.
#define ALLOCATORS(ROW)                                                                            \
    ROW(greedy_allocator)                                                                          \
    ROW(irc_allocator)                                                                             \
    ROW(linear_scan_allocator)                                                                     \
    ROW(chaitin_allocator)                                                                         \
    ROW(briggs_allocator)                                                                          \
    ROW(dsatur_allocator)                                                                          \
    ROW(chordal_allocator)                                                                         \
    ROW(optimal_allocator)                                                                         \
    ROW(poletto_allocator)                                                                         \
    ROW(belady_allocator)

#define DECLARATION(allocator) extern const Allocator allocator;
#define ADDRESS(allocator) &(allocator),
ALLOCATORS(DECLARATION)
static const Allocator *const allocators[] = {ALLOCATORS(ADDRESS)};

const Allocator *allocator_at(uint32_t index) {
    return index < COUNT_OF(allocators) ? allocators[index] : NULL;
}

const Allocator *allocator_chosen(const PassOptions *options) {
    for (size_t index = 0; index < COUNT_OF(allocators); index++)
        if (!options->allocator || !strcasecmp(options->allocator, allocators[index]->name))
            return allocators[index];
    return NULL;
}

bool allocator_check_options(const PassOptions *options, Error *error) {
    if (allocator_chosen(options))
        return true;
    OWNED Text names = {0};
    for (size_t index = 0; index < COUNT_OF(allocators); index++)
        text_add_listed(&names, allocators[index]->name);
    return fail_usage(error, "there is no allocator '%s'; choose from %s", options->allocator,
                      names.bytes);
}

const char *allocator_misfit(const Allocator *allocator, const Function *function) {
    if (function->problem == BARE_GRAPH && allocator->needs != NEEDS_GRAPH)
        return allocator->needs == NEEDS_CODE ? "it needs code, and this is a bare graph"
                                              : "it needs intervals, and this is a bare graph";
    if (function->problem && allocator->needs == NEEDS_CODE)
        return "it needs code, and these are bare intervals";
    return allocator->misfit ? allocator->misfit(function) : NULL;
}

static bool check_fit(const Allocator *allocator, const Function *function, Error *error) {
    const char *misfit = allocator_misfit(allocator, function);
    OWNED Text names = {0};
    for (size_t index = 0; misfit && index < COUNT_OF(allocators); index++)
        if (!allocator_misfit(allocators[index], function))
            text_add_listed(&names, allocators[index]->name);
    return !misfit || fail_usage(error, "%s cannot allocate %s: %s; choose from %s",
                                 allocator->name, function->name, misfit, names.bytes);
}

static void explain_answer(Function *function) {
    OWNED Bits used = {0};
    explain_heading(function, "name\tis in\tcost");
    each_virtual (reg, function) {
        Register physical = assigned_to(function, reg);
        explain_row(function, "{r}\t{}\t{}", reg,
                    physical ? phrase(function, "{r}", physical) : "memory",
                    virtual_of(function, reg)->cost);
        if (physical)
            bits_add(&used, physical);
    }
    Statistics totals = function_statistics(function);
    explain(function, STEP_RESULT, totals.spills ? "spills" : "no-spills",
            totals.spills ? "The answer uses {n register}, and spills {n name} at a cost of {}."
                          : "The answer uses {n register}, and spills nothing.",
            bits_count(&used), totals.spills, totals.spill_cost);
}

// From here on there is one kind of copy.
static void lower_remaining_subregister_moves(Function *function) {
    each_entry (entry, function) {
        Operand destination, source;
        if (entry->opcode != OP_SUBREG_TO_REG ||
            !copy_operands(function, entry, &destination, &source))
            continue;
        make_plain_copy(function, entry, destination, &source);
        explain(
            function, STEP_PART_COPY, "subreg-to-reg",
            "SUBREG_TO_REG at {i} becomes a copy into {r}.{p}, since {r} was not joined with it.",
            entry, destination.reg, destination.subregister, source.reg);
    }
}

// Tidying spill code can remove what tied a register's values together, and llc's verifier
// refuses such a register.
static void separate_cut_registers(Function *function) {
    each_virtual (reg, function)
        if (assigned_to(function, reg))
            separate_if_disconnected(function, reg);
}

static bool run(Run *run) {
    Function *function = run->function;
    const Allocator *allocator = allocator_chosen(run->options);
    if (!check_fit(allocator, function, run->error))
        return false;
    drop_stale_debug_operands(function);
    lower_remaining_subregister_moves(function);
    keep_phis_for_later(function);
    Allocation allocation;
    allocation_begin(&allocation, run);
    bool done = allocator->allocate(&allocation);
    if (done && !function->cancelled && function->problem)
        explain_answer(function);
    else if (done && !function->cancelled)
        finish_spills(&allocation);
    allocation_end(&allocation);
    if (done && !function->cancelled && !function->signature)
        separate_cut_registers(function);
    return done;
}

// Registers whose contents cannot be moved to the stack and back the ordinary way.
static bool class_obstacle(Function *function, Register reg, Text *reason) {
    const RegisterClass *register_class = class_of(function, reg);
    const char *bank = function->target->banks.items[register_class->bank];
    const char *fault =
        register_class->scalable
            ? "a scalable vector class, whose size is not known until the program runs"
        : !register_class->allocatable ? "which is not one that registers are allocated from"
        : !bank_can_spill(function, register_class->bank)
            ? "whose registers have no plain store and load"
            : NULL;
    if (fault)
        describe(reason, function, "{r} is in class {} of the {} registers, {}", reg,
                 register_class->name, bank, fault);
    return fault;
}

static bool obstacle(Function *function, Text *reason) {
    if (not_ready_for_allocation(function, reason) || keeping_phis_obstacle(function, reason))
        return true;
    OWNED Bits checked = {0};
    each_virtual (reg, function) {
        uint32_t register_class = class_number_of(function, reg);
        if (bits_has(&checked, register_class) || !register_use_count(function, reg))
            continue;
        bits_add(&checked, register_class);
        if (class_obstacle(function, reg, reason))
            return true;
    }
    return false;
}

static bool wanted(const Function *function, const PassOptions *options) {
    (void)options;
    return has_virtual_registers(function);
}

const Pass allocate_pass = {
    .name = "allocate",
    .summary = "Gives each virtual register a physical one, splitting and spilling where there are "
               "too few.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
};
