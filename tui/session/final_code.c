#include "tui/session/final_code.h"

#include "db/query/source.h"
#include "engine/formats/mir/unrecorded.h"
#include "engine/llvm/finish.h"

#define BLOCK_PREFIX "bb."

// The lines of the block that follow one another from `start` on.
static void pair_block(FinalCode *code, const Source *source, uint32_t label, uint32_t start) {
    const Trace *trace = code->last->trace;
    OWNED VECTOR(PrintedInstruction) instructions = {0};
    for (uint32_t position = label + 1; position < trace->entries.count; position++) {
        const InstructionRow *row = snapshot_line(code->last, position);
        if (row && trace->entries.items[position].label)
            break;
        const SourceRow *place = source_line_of(source, position);
        if (row && row->opcode && *row->opcode)
            vector_push(&instructions, (PrintedInstruction){row->entry, row->opcode, row->text,
                                                            place ? place->line : 0});
    }
    AssemblyLine *first = &code->lines.items[start];
    uint32_t count = 0;
    while (start + count < code->lines.count && first[count].block == first->block)
        count++;
    assembly_pair(first, count, instructions.items, instructions.count);
}

// LLVM's last dump has the blocks that it printed, under the same numbers.
static void pair_with_last_dump(FinalCode *code) {
    Trace *trace = code->last->trace;
    Source source = {0};
    source_load(&source, trace, trace->database);
    OWNED NameTable labels = {0};
    for (uint32_t block = 0; block < trace->block_count; block++) {
        const BlockRow *row = &code->last->blocks[block];
        if (row->name && string_starts_with(row->name, BLOCK_PREFIX)) {
            const char *number = row->name + strlen(BLOCK_PREFIX);
            names_set(&labels, number, strspn(number, "0123456789"),
                      trace->positions.items[row->label]);
        }
    }
    for (uint32_t index = 0; index < code->lines.count; index++) {
        AssemblyLine *line = &code->lines.items[index];
        if (index && line[-1].block == line->block)
            continue;
        OWNED Text number = {0};
        text_add_number(&number, line->block);
        uint32_t label = names_find(&labels, number.bytes, number.length);
        if (label != NAME_ABSENT)
            pair_block(code, &source, label, index);
    }
    source_free(&source);
}

static const char *keep(FinalCode *code, const char *string) {
    return arena_format(&code->arena, "%s", string ? string : "");
}

static bool read_what_llvm_printed(FinalCode *code, const Scene *scene, Error *error) {
    const TraceRow *heading = &scene->trace->heading;
    Query query = database_rows(scene->trace->database, TABLE_ASSEMBLY, "ORDER BY id", 0, 0);
    for (AssemblyRow row; query_row(&query, &row); row_free(TABLE_ASSEMBLY, &row))
        vector_push(&code->lines, (AssemblyLine){.text = keep(code, row.text),
                                                 .comment = keep(code, row.comment),
                                                 .is_label = row.is_label,
                                                 .block = row.block - 1,
                                                 .file = keep(code, row.file),
                                                 .line = row.line,
                                                 .quoted = keep(code, row.quoted)});
    if (*heading->failure)
        return fail(error, code->lines.count
                               ? "this run stops short of the assembly; --no-check goes on"
                               : "LLVM failed before it printed any assembly");
    if (!code->lines.count)
        return fail(
            error,
            "this trace holds no assembly; open the source with --llvm, and let every pass run");
    pair_with_last_dump(code);
    return true;
}

// The engine is deterministic, so a second run gives each instruction the id that the trace has.
static bool finish_with_llc(FinalCode *code, const Scene *scene, Module *module,
                            const Progress *progress, Error *error) {
    if (!module || !module->write_mir)
        return fail(error, NO_ASSEMBLY);
    uint32_t index;
    if (!module_find_function(module, scene->trace->heading.function, &index, error))
        return false;
    PassOptions options = scene_run_options(scene);
    options.all_or_nothing = options.no_check = true;
    Function *function = module_read_function(module, index, error);
    bool done =
        function && pipeline_run(function, &options, progress, NULL, error) &&
        assembly_is_ready(function, error) && mir_records_enough(module, index, function, error) &&
        assembly_finish_function(&code->lines, &code->arena, module, function, progress, error);
    function_free(function);
    return done;
}

bool final_code_make(FinalCode *code, const Scene *scene, const Progress *progress, Error *error) {
    Module *module = scene_run_module(scene);
    code->last = snapshot_new(scene->trace, scene->trace->heading.last_step);
    return (scene->trace->heading.observed
                ? read_what_llvm_printed(code, scene, error)
                : finish_with_llc(code, scene, module, progress, error)) &&
           (code->lines.count || fail(error, "the assembly does not mark the code of %s",
                                      scene->trace->heading.function));
}

void final_code_free(FinalCode *code) {
    vector_free(&code->lines);
    if (code->last)
        snapshot_free(code->last);
    arena_free(&code->arena);
    *code = (FinalCode){0};
}

uint32_t final_code_position(const FinalCode *code, const AssemblyLine *line) {
    const Numbers *positions = &code->last->trace->positions;
    uint32_t position =
        line->entry && line->entry < positions->count ? positions->items[line->entry] : NOWHERE;
    return position < code->last->trace->entries.count && snapshot_line(code->last, position)
               ? position
               : NOWHERE;
}
