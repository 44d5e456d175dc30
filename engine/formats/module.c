#include "engine/formats/module.h"

#include "engine/analysis/flow.h"

#include <string.h>
#include <strings.h>

enum { MOST_SUGGESTIONS = 5 };

void module_free(Module *module) {
    if (!module)
        return;
    if (module->close)
        module->close(module);
    if (module->target && !module->options.machine)
        target_free(module->target);
    vector_free(&module->functions);
    text_free(&module->text);
    text_free(&module->notices);
    text_free(&module->llc);
    text_free(&module->assembly);
    text_free(&module->debug_text);
    symbols_free(&module->symbols);
    arena_free(&module->arena);
    free(module);
}

static bool contains_ignoring_case(const char *string, const char *part) {
    for (size_t length = strlen(part); *string; string++)
        if (!strncasecmp(string, part, length))
            return true;
    return false;
}

// What follows "FILE:", if that is the function's file; else the name itself.
static const char *without_file(const ModuleFunction *function, const char *name) {
    size_t length = function->file ? strlen(function->file) : 0;
    return length && !strncmp(name, function->file, length) && name[length] == ':'
               ? name + length + 1
               : name;
}

// Returns how many fit, and lists some. A symbol is preferred to a whole demangled name, and that
// to those that it abbreviates.
static uint32_t find_fitting(const Module *module, const char *name, uint32_t *index, Text *fits) {
    enum { SYMBOL, WHOLE, SHORTENED, UNQUALIFIED };
    uint32_t found = 0;
    for (int form = SYMBOL; form <= UNQUALIFIED && !found; form++)
        vector_each (const ModuleFunction, function, &module->functions) {
            const char *readable = symbols_readable(&module->symbols, function->name);
            const char *own = without_file(function, name);
            if (form >= SHORTENED ? !abbreviates_demangled(own, readable, form == UNQUALIFIED)
                                  : strcmp(form == SYMBOL ? function->name : readable, own) != 0)
                continue;
            *index = (uint32_t)(function - module->functions.items);
            if (found++ < MOST_SUGGESTIONS)
                text_format(fits, "%s%s%s%s", found > 1 ? " or " : "",
                            function->file ? function->file : "", function->file ? ":" : "",
                            form >= SHORTENED ? readable : function->name);
            if (form == SYMBOL && !function->file)
                break;
        }
    return found;
}

bool module_find_function(const Module *module, const char *name, uint32_t *index, Error *error) {
    OWNED Text close = {0};
    uint32_t found = find_fitting(module, name, index, &close);
    if (found > 1)
        fail_at(error, (Location){.file = module->file}, "'%s' could be %s%s", name, close.bytes,
                found > MOST_SUGGESTIONS ? " or others" : "");
    text_free(&close);
    if (found)
        return found == 1;
    bool list_all = module->functions.count <= MOST_SUGGESTIONS;
    vector_each (const ModuleFunction, function, &module->functions)
        if ((list_all || contains_ignoring_case(function->name, name) ||
             contains_ignoring_case(name, function->name)) &&
            found++ < MOST_SUGGESTIONS)
            text_format(&close, "%s%s",
                        found > 1  ? ", "
                        : list_all ? "; it has "
                                   : "; close names: ",
                        symbols_readable(&module->symbols, function->name));
    return fail_at(error, (Location){.file = module->file}, "there is no function '%s'%s", name,
                   found ? close.bytes : "; `-c 'show functions'` lists them");
}

// Dominance frontiers grow with the square of the first, and coalescing a PHI with that of the
// second.
enum { DEEPEST_LOOP = 2000, MOST_EDGES_AT_BLOCK = 10000 };

// Whichever reader made it. docs/reference/limits.md lists all the limits.
static bool function_within_limits(Function *function, Error *error) {
    if (function->blocks.count <= DEEPEST_LOOP)
        return true;
    each_block (block, function) {
        Location location = {function->file, MAXIMUM(block->label->line, function->line), 0};
        if (MAXIMUM(block->predecessors.count, block->successors.count) > MOST_EDGES_AT_BLOCK)
            return fail_at(error, location, "more than %d edges enter or leave %s",
                           MOST_EDGES_AT_BLOCK, block->name);
        if (loop_depth(function, block) > DEEPEST_LOOP)
            return fail_at(error, location, "loops nest more than %d deep here", DEEPEST_LOOP);
    }
    return true;
}

Function *module_read_function(Module *module, uint32_t index, Error *error) {
    Function *function = NULL;
    if (module->read_function(module, index, &function, error) &&
        function_within_limits(function, error)) {
        function->input_virtuals = function->virtuals.count;
        return function;
    }
    if (module->text.length)
        error_quote(error, text_string(&module->text));
    function_free(function);
    return NULL;
}
