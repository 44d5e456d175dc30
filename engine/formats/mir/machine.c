#include "engine/formats/mir/machine.h"

#include "engine/target/triple.h"

#include <string.h>

enum { MOST_SAMPLED = 8, MOST_COMMANDS = 256 };

void mir_note_llc_flags(Module *module) {
    OWNED Text line = {0};
    const InputOptions *options = &module->options;
    OWNED LlcCommand flags = {0};
    // This model takes a register for itself, and leaves no other trace.
    for (uint32_t index = 0; index < options->clang_flag_count; index++)
        if (!strcmp(options->clang_flags[index], "-frwpi"))
            vector_push(&flags, "-relocation-model=rwpi");
    for (uint32_t index = 0; index < options->llc_flag_count; index++)
        vector_push(&flags, options->llc_flags[index]);
    run_line_write(&line, flags.items, flags.count);
    if (line.length && !strstr(text_string(&module->text), line.bytes))
        text_format(&module->text, "\n%s", line.bytes);
}

// The word that follows `lead`, past any punctuation; NULL if there is none.
static const char *word_after(Module *module, Span text, const char *lead) {
    const char *at = span_find(text, lead);
    if (!at)
        return NULL;
    at += strlen(lead);
    at += strspn(at, " =,!\"'");
    size_t length = strcspn(at, " \"'\n");
    return length ? arena_string(&module->arena, at, length) : NULL;
}

// As for llc, a command overrides the IR. One may also be quoted in the comment that opens the
// file.
static const char *find_triple(Module *module, Span ir, const LlcCommands *commands) {
    const MirDocument *first = module->functions.items[0].source;
    Span comments = {module->text.bytes, ir.start ? ir.start : first->yaml.text.start};
    const char *triple = NULL;
    vector_each (const LlcCommand, command, commands)
        triple = triple ? triple : llc_command_value(command, "mtriple");
    triple = triple ? triple : word_after(module, comments, "-mtriple");
    triple = triple ? triple : word_after(module, ir, "target triple");
    vector_each (const LlcCommand, command, commands)
        triple = triple ? triple : llc_command_value(command, "march");
    return triple ? triple : word_after(module, comments, "-march");
}

// It rises when code names what the description lacks, but not for an opcode of passwalk's own.
static uint32_t name_count(const Target *target) {
    uint32_t count = target->classes.count + target->registers.count + target->subregisters.count;
    vector_each (const Opcode, opcode, &target->opcodes)
        count += !opcode->known;
    return count;
}

// Reads the first few functions, and returns how many are well formed.
static uint32_t sample_functions(Module *module) {
    uint32_t read = 0;
    for (uint32_t index = 0; index < MINIMUM(module->functions.count, MOST_SAMPLED); index++) {
        Function *function = NULL;
        Error ignored;
        read += module->read_function(module, index, &function, &ignored);
        function_free(function);
    }
    text_truncate(&module->notices, 0);
    return read;
}

static bool try_target(Module *module, const char *name) {
    Target *target = module->target = target_built_in(name);
    uint32_t known = name_count(target), read = sample_functions(module);
    if (name_count(target) != known) {
        target_free(target);
        return false;
    }
    if (read || module->functions.count > MOST_SAMPLED)
        text_format(&module->notices,
                    "%s names no target; assuming %s, which has its opcodes and registers "
                    "(--target chooses)\n",
                    module->file, name);
    return true;
}

// The built-in target that knows every name in the first functions. Related targets know the same
// names, so a clue comes first.
static void recognise_target(Module *module) {
    const char *clue = target_given_away(text_string(&module->text));
    if (clue && try_target(module, clue))
        return;
    for (uint32_t index = 0; target_built_in_name(index); index++)
        if (try_target(module, target_built_in_name(index)))
            return;
    module->target = target_undescribed("");
}

static bool is_for(const Target *target, const char *triple) {
    return !triple || !target->triple || target_same_architecture(target->triple, triple);
}

// A description for one architecture would hand out registers that another lacks.
static bool fit_named_target(Module *module, const char *triple, const LlcCommands *commands,
                             Error *error) {
    Target *target = module->target;
    vector_each (const LlcCommand, command, commands)
        if (!is_for(target, triple) && llc_command_machine(command) &&
            is_for(target, llc_command_machine(command)))
            triple = llc_command_machine(command);
    if (is_for(target, triple)) {
        if (triple && !target_is_triple(module->options.target) && strcmp(triple, "x86-64") != 0)
            target->triple = arena_string(&target->arena, triple, strlen(triple));
        return true;
    }
    // LLVM has several names for most architectures, and passwalk knows only those of its own.
    if (!target_is_built_in(triple) && !target_is_built_in(module->options.target))
        return true;
    return fail_at(error, (Location){.file = module->file},
                   "this code is for %s, which the description of %s does not cover; leave out "
                   "--target, or give it a description of that triple",
                   triple, target->name);
}

bool mir_choose_machine(Module *module, Span ir, Error *error) {
    MirMachine *machine = ARENA_NEW(&module->arena, MirMachine, 1);
    vector_each (ModuleFunction, function, &module->functions)
        ((MirDocument *)function->source)->machine = machine;
    const char *abi = word_after(module, ir, "!\"target-abi\"");
    const char *alignment = word_after(module, ir, "!\"override-stack-alignment\", i32");
    machine->abi = abi ? abi : "";
    machine->stack_alignment = alignment ? (uint32_t)strtoul(alignment, NULL, 10) : 0;
    machine->triples = "";

    LlcCommands commands = run_lines_read(&module->arena, text_string(&module->text));
    if (commands.count > MOST_COMMANDS)
        return fail_at(error, (Location){.file = module->file},
                       "its RUN lines hold more than the limit of %d commands", MOST_COMMANDS);
    const char *triple = find_triple(module, ir, &commands);
    if (module->target && !fit_named_target(module, triple, &commands, error))
        return false;
    if (!module->target && !triple)
        recognise_target(module);
    else if (!module->target && !(module->target = target_built_in(triple)))
        module->target = target_undescribed(triple);

    vector_each (const LlcCommand, command, &commands)
        if (is_for(module->target, llc_command_machine(command)))
            vector_push_in(&module->arena, &machine->commands, *command);
    const char *own = word_after(module, ir, "target triple");
    machine->triples =
        arena_format(&module->arena, "%s %s", module->target->triple ? module->target->triple : "",
                     own && is_for(module->target, own) ? own : "");
    return true;
}

void mir_write_run_lines(Text *text, const Module *module) {
    const MirMachine *machine = ((const MirDocument *)module->functions.items->source)->machine;
    const Span *ir = module->source;
    const char *triple = module->target->triple;
    bool ir_names_it = span_find(*ir, "target triple") && !target_is_triple(module->options.target);
    OWNED Text flag = {0};
    text_format(&flag, "-mtriple=%s", triple ? triple : "");
    for (uint32_t index = 0; index < MAXIMUM(machine->commands.count, 1); index++) {
        const LlcCommand *command =
            machine->commands.count ? &machine->commands.items[index] : &(LlcCommand){0};
        OWNED LlcCommand whole = {0};
        if (!ir_names_it && !llc_command_value(command, "mtriple"))
            vector_push(&whole, flag.bytes);
        for (uint32_t place = 0; place < command->count; place++)
            vector_push(&whole, command->items[place]);
        run_line_write(text, whole.items, whole.count);
    }
}
