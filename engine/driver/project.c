#include "engine/driver/project.h"

#include "engine/base/workers.h"
#include "engine/driver/figures.h"
#include "engine/driver/formats.h"
#include "engine/llvm/compiled.h"
#include "engine/llvm/llvm_tools.h"
#include "engine/llvm/log/log.h"

// What a worker sends back is a series of these, each followed by a string.
typedef struct UnitRecord {
    enum { RECORD_FUNCTION, RECORD_NOTICES, RECORD_FAILURE } kind;
    uint32_t size;
    bool measured;
    FunctionFigures figures;
} UnitRecord;

typedef struct ProjectUnit {
    const CompileCommand *command;
    const char *name; // its path from the folder that holds them all
    Text records;
} ProjectUnit;

typedef struct ProjectScan {
    InputOptions input;
    PassOptions passes;
    VECTOR(ProjectUnit) units;
} ProjectScan;

// In a worker

static void add_record(Text *records, UnitRecord record, const char *string) {
    text_add_bytes(records, (const char *)&record, sizeof record);
    text_add_bytes(records, string, strlen(string) + 1);
}

static void add_failure(Text *records, const ProjectUnit *unit, const Error *error) {
    OWNED Text words = {0};
    text_format(&words, "%s:", unit->name);
    OWNED char *place = realpath(error->file, NULL);
    if (error->line && place && strcmp(place, unit->command->path) != 0)
        text_format(&words, " %s:", place);
    if (error->line && place)
        text_format(&words, "%u:%u:", error->line, error->column);
    text_format(&words, " %.*s", (int)strcspn(error->message, "\n"), error->message);
    add_record(records, (UnitRecord){.kind = RECORD_FAILURE}, words.bytes);
}

static void measure_unit(void *context, uint32_t job, Text *records) {
    const ProjectScan *scan = context;
    const ProjectUnit *unit = &scan->units.items[job];
    InputOptions input = scan->input;
    input.command = unit->command;
    Error error = {0};
    Module *module = module_open(unit->command->path, &input, NULL, &error);
    if (!module && !strstr(error.message, NO_FUNCTION))
        add_failure(records, unit, &error);
    if (!module)
        return;
    OWNED Text notices = {0};
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const ModuleFunction *function = &module->functions.items[index];
        UnitRecord record = {RECORD_FUNCTION, .size = function->size};
        record.measured = module_measure_function(module, index, &scan->passes, &notices, &error);
        if (record.measured)
            record.figures = *function->figures;
        else
            add_failure(records, unit, &error);
        add_record(records, record, function->name);
    }
    // If LLVM failed on the way, the later functions are missing.
    if (!log_succeeded(module, &error))
        add_failure(records, unit, &error);
    text_add(&notices, text_string(&module->notices));
    add_record(records, (UnitRecord){.kind = RECORD_NOTICES}, text_string(&notices));
    module_free(module);
}

// In passwalk itself

static const char *unit_name(void *context, uint32_t job) {
    return ((const ProjectScan *)context)->units.items[job].name;
}

static void collect_unit(void *context, uint32_t job, Text *records) {
    ProjectUnit *unit = &((ProjectScan *)context)->units.items[job];
    if (records) {
        unit->records = *records;
        *records = (Text){0};
    } else {
        add_failure(&unit->records, unit, &(Error){.message = "passwalk crashed, or was killed"});
    }
}

// Most files have the same ones.
static void add_new_notices(Module *module, NameTable *seen, const char *lines) {
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        if (names_find(seen, lines, length) != NAME_ABSENT)
            continue;
        names_set(seen, arena_string(&module->arena, lines, length), length, 0);
        text_format(&module->notices, "%.*s\n", (int)length, lines);
    }
}

static void list_unit(Module *module, const ProjectUnit *unit, NameTable *notices) {
    Arena *arena = &module->arena;
    for (size_t at = 0; at < unit->records.length;) {
        UnitRecord record;
        memcpy(&record, unit->records.bytes + at, sizeof record);
        const char *string = unit->records.bytes + at + sizeof record;
        at += sizeof record + strlen(string) + 1;
        if (record.kind == RECORD_NOTICES) {
            add_new_notices(module, notices, string);
            continue;
        }
        string = arena_string(arena, string, strlen(string));
        if (record.kind == RECORD_FAILURE) {
            vector_push_in(arena, &module->failures, string);
            continue;
        }
        ModuleFunction function = {.name = string,
                                   .size = record.size,
                                   .file = unit->name,
                                   .source = (void *)unit->command};
        if (record.measured)
            function.figures = arena_copy(arena, &record.figures, sizeof record.figures);
        vector_push(&module->functions, function);
    }
}

static void name_units(ProjectScan *scan) {
    const char *first = scan->units.items[0].command->path;
    size_t shared = strlen(first);
    vector_each (const ProjectUnit, unit, &scan->units)
        while (shared &&
               (first[shared - 1] != '/' || strncmp(first, unit->command->path, shared) != 0))
            shared--;
    vector_each (ProjectUnit, unit, &scan->units)
        unit->name = unit->command->path + shared;
}

static bool choose_units(ProjectScan *scan, Module *module, Error *error) {
    const CompileCommands *commands = module->source;
    OWNED NameTable paths = {0};
    uint32_t foreign = 0, repeated = 0;
    vector_each (const CompileCommand, command, commands) {
        if (!format_is_for_clang(command->path))
            foreign++;
        else if (names_intern(&paths, command->path, scan->units.count) != scan->units.count)
            repeated++;
        else
            vector_push(&scan->units, (ProjectUnit){.command = command});
    }
    if (foreign)
        text_format(&module->notices, "left out the files that are not C or C++ (%u)\n", foreign);
    if (repeated)
        text_format(&module->notices,
                    "a file with several commands is compiled with its first (%u left out)\n",
                    repeated);
    if (scan->units.count)
        name_units(scan);
    return scan->units.count ||
           fail_at(error, (Location){.file = module->file}, "it has no C or C++ file");
}

// Only the figures are wanted, and the tools are looked for once.
static bool choose_options(ProjectScan *scan, Module *module, const Progress *progress,
                           Error *error) {
    InputOptions *input = &scan->input;
    *input = module->options;
    scan->passes = input->passes ? *input->passes : (PassOptions){0};
    input->format = input->function = NULL;
    input->for_reading = false;
    input_for_figures(input, &scan->passes);
    LlvmTools tools = {
        .arena = module->arena, .progress = progress, .clang = input->clang, .llc = input->llc};
    bool found = llvm_tools_find(&tools, true, error);
    module->arena = tools.arena;
    input->clang = tools.clang;
    if (!input->llvm)
        input->llc = tools.llc;
    return found;
}

static bool refuse_to_read(Module *module, uint32_t index, Function **function, Error *error) {
    (void)function;
    return fail_usage(error, "a project keeps no code; name a file after -p DIR, such as %s",
                      project_path_of(module, index));
}

bool project_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    CompileCommands *commands = module->source = ARENA_NEW(&module->arena, CompileCommands, 1);
    module->read_function = refuse_to_read;
    ProjectScan scan = {0};
    bool opened =
        commands_parse(commands, &module->arena, module->file, text_string(&module->text), error) &&
        choose_units(&scan, module, error) && choose_options(&scan, module, progress, error) &&
        jobs_run(
            &(Jobs){scan.units.count, &scan, "compiling", unit_name, measure_unit, collect_unit},
            progress, error);
    OWNED NameTable notices = {0};
    vector_each (ProjectUnit, unit, &scan.units) {
        list_unit(module, unit, &notices);
        text_free(&unit->records);
    }
    vector_free(&scan.units);
    if (opened && !module->functions.count && module->failures.count)
        return fail(error, "no file of the project can be compiled; the first is %s",
                    module->failures.items[0]);
    return opened;
}

bool module_is_project(const Module *module) {
    return module && module->read_function == refuse_to_read;
}

const CompileCommand *project_command(const Module *module, const char *path) {
    return module_is_project(module) ? command_for(module->source, path) : NULL;
}

bool project_succeeded(const Module *module, Error *error) {
    if (!module || !module->failures.count)
        return true;
    return fail(error, "the project's list is not whole, after %u failure%s",
                module->failures.count, module->failures.count == 1 ? "" : "s");
}

const char *project_path_of(const Module *module, uint32_t index) {
    return ((const CompileCommand *)module->functions.items[index].source)->path;
}
