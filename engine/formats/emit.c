#include "engine/formats/emit.h"

#include "engine/analysis/intervals.h"
#include "engine/analysis/statistics.h"

// Every emitter has the same parameters, and few need them all.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static bool emit_code(Text *text, const Module *module, uint32_t index, Function *function,
                      bool first, Error *error) {
    text_format(text, "%sfunction %s\n", first ? "" : "\n", function->name);
    each_block (block, function) {
        function->syntax->print_label(text, function, block, PRINT_FULL);
        text_add_character(text, '\n');
        each_instruction (instruction, block) {
            text_add(text, instruction->bundled ? "      " : "    ");
            function->syntax->print_instruction(text, function, instruction, PRINT_FULL);
            text_add_character(text, '\n');
        }
    }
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

static bool emit_statistics(Text *text, const Module *module, uint32_t index, Function *function,
                            bool first, Error *error) {
    text_add(text, "{\"function\":\"");
    for (const char *at = function->name; *at; at++) {
        if (*at == '"' || *at == '\\' || (unsigned char)*at < ' ')
            text_format(text, "\\u%04x", (unsigned)*at);
        else
            text_add_character(text, *at);
    }
    Statistics totals = function_statistics(function);
    text_format(text,
                "\",\"instructions\":%u,\"phis\":%u,\"copies\":%u,\"spills\":%u,\"reloads\":%u,"
                "\"rematerialised\":%u,\"copy_cost\":%.6g,\"spill_cost\":%.6g,"
                "\"reload_cost\":%.6g}\n",
                totals.instructions, totals.phis, totals.copies, totals.spills, totals.reloads,
                totals.rematerialised, totals.copy_cost, totals.spill_cost, totals.reload_cost);
    return true;
}

// NOLINTEND(misc-unused-parameters)

static const Emitter emitters[] = {
    {.name = "code", .emit = emit_code},
    {.name = "mir", .for_compiler = true, .emit = emit_mir},
    // Allocation would leave no virtual register to list.
    {.name = "intervals", .usual_stop = "intervals", .emit = emit_intervals},
    {.name = "stats", .emit = emit_statistics},
};

const Emitter *emitter_at(uint32_t index) {
    return index < COUNT_OF(emitters) ? &emitters[index] : NULL;
}
