#include "engine/formats/emit.h"

#include "engine/analysis/intervals.h"
#include "engine/analysis/statistics.h"

// Every emitter has the same parameters, and few need them all.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static bool emit_code(Text *text, const Module *module, uint32_t index, Function *function,
                      bool first, Error *error) {
    text_format(text, "%sfunction %s\n", first ? "" : "\n", function->name);
    print_blocks(text, function);
    return true;
}

static bool emit_mir(Text *text, const Module *module, uint32_t index, Function *function,
                     bool first, Error *error) {
    if (!module->write_mir)
        return fail_usage(error, "%s cannot be written as MIR; try --emit code", module->file);
    module->write_mir(text, module, function, first);
    return true;
}

static bool emit_intervals(Text *text, const Module *module, uint32_t index, Function *function,
                           bool first, Error *error) {
    text_format(text, "function %s\n", function->name);
    each_virtual (reg, function) {
        if (!register_use_count(function, reg))
            continue;
        print_register(text, function, reg);
        text_add_character(text, ' ');
        print_interval(text, function, interval_of(function, reg));
        text_add_character(text, '\n');
    }
    return true;
}

// The registers that hold one variable's values, as lists: 1 + an index, or 0.
typedef struct Relatives {
    uint32_t first, next;
    Register seen_for;
    bool lost_def; // a pass removed one
} Relatives;

// Gathers the physical registers of the name and of all its versions and pieces, with 0 for none.
static void find_places(const Function *function, Register name, Relatives *relatives,
                        Bits *places) {
    OWNED Numbers pending = {0};
    vector_push(&pending, name);
    while (pending.count) {
        Register reg = vector_pop(&pending);
        if (is_physical(reg)) {
            bits_add(places, reg);
            continue;
        }
        Relatives *own = &relatives[virtual_index(reg)];
        const VirtualRegister *virtual = virtual_of(function, reg);
        if (own->seen_for == name)
            continue;
        own->seen_for = name;
        for (uint32_t link = own->first; link; link = relatives[link - 1].next)
            vector_push(&pending, (link - 1) | VIRTUAL_BIT);
        if (virtual->merged_into || virtual->placement.assigned)
            vector_push(&pending,
                        virtual->merged_into ? virtual->merged_into : virtual->placement.assigned);
        bool unplaced = !own->first && !virtual->merged_into && !virtual->placement.assigned;
        if (virtual->placement.spilled || (unplaced && own->lost_def))
            bits_add(places, 0);
    }
}

static bool emit_assignment(Text *text, const Module *module, uint32_t index, Function *function,
                            bool first, Error *error) {
    if (function->observed || !known_figures(function).spill_code)
        return fail_usage(error, "there is no assignment of %s, since allocate has not run",
                          function->name);
    OWNED Relatives *relatives = memory_allocate(function->virtuals.count, sizeof *relatives);
    each_virtual (reg, function) {
        Register variable = virtual_of(function, reg)->variable;
        if (!variable)
            continue;
        relatives[virtual_index(reg)].next = relatives[virtual_index(variable)].first;
        relatives[virtual_index(variable)].first = virtual_index(reg) + 1;
    }
    each_item (Instruction *, entry, &function->entries)
        each_operand (operand, entry)
            if (entry->removed && operand_writes(operand) && is_virtual(register_in(operand)))
                relatives[virtual_index(operand->reg)].lost_def = true;
    if (module->functions.count > 1 && !module->options.function)
        text_format(text, "# function %s\n", function->name);
    for (Register name = VIRTUAL_BIT; virtual_index(name) < function->input_virtuals; name++) {
        OWNED Bits places = {0};
        find_places(function, name, relatives, &places);
        if (!bits_count(&places))
            continue;
        print_register(text, function, name);
        const char *before = " = ";
        for (Register physical = 0; (physical = bits_next(&places, physical + 1)) != BITS_END;
             before = ", ") {
            text_add(text, before);
            print_register(text, function, physical);
        }
        if (bits_has(&places, 0))
            text_format(text, "%sspill", before);
        text_add_character(text, '\n');
    }
    return true;
}

static void add_count(Text *text, const char *name, bool known, uint32_t count) {
    text_format(text, known ? ",\"%s\":%u" : ",\"%s\":null", name, count);
}

static void add_cost(Text *text, const char *name, bool known, double cost) {
    text_format(text, known ? ",\"%s\":%.6g" : ",\"%s\":null", name, cost);
}

void emit_json_string(Text *text, const char *string) {
    text_add_character(text, '"');
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\' || (unsigned char)*at < ' ')
            text_format(text, "\\u%04x", (unsigned)*at);
        else
            text_add_character(text, *at);
    }
    text_add_character(text, '"');
}

void emit_figures(Text *text, const char *function, const char *file,
                  const FunctionFigures *figures) {
    text_add(text, "{\"function\":");
    emit_json_string(text, function);
    if (file) {
        text_add(text, ",\"file\":");
        emit_json_string(text, file);
    }
    Statistics totals = figures->totals;
    KnownFigures known = figures->known;
    add_count(text, "instructions", true, totals.instructions);
    add_count(text, "phis", true, totals.phis);
    add_count(text, "copies", true, totals.copies);
    add_count(text, "spills", known.spill_code, totals.spills);
    add_count(text, "reloads", known.spill_code, totals.reloads);
    add_count(text, "rematerialised", known.rematerialised, totals.rematerialised);
    add_cost(text, "copy_cost", true, totals.copy_cost);
    add_cost(text, "spill_cost", known.spill_code, totals.spill_cost);
    add_cost(text, "reload_cost", known.spill_code, totals.reload_cost);
    text_add(text, "}\n");
}

static bool emit_statistics(Text *text, const Module *module, uint32_t index, Function *function,
                            bool first, Error *error) {
    FunctionFigures figures = function_figures(function);
    emit_figures(text, function->name, NULL, &figures);
    return true;
}

// NOLINTEND(misc-unused-parameters)

static const Emitter emitters[] = {
    {.name = "code", .emit = emit_code},
    {.name = "mir", .for_compiler = true, .emit = emit_mir},
    {.name = "asm", .for_compiler = true, .for_assembler = true, .emit = emit_mir},
    // Allocation would leave no virtual register to list.
    {.name = "intervals", .usual_stop = "intervals", .emit = emit_intervals},
    {.name = "stats", .emit = emit_statistics},
    {.name = "assignment", .emit = emit_assignment},
};

const Emitter *emitter_at(uint32_t index) {
    return index < COUNT_OF(emitters) ? &emitters[index] : NULL;
}
