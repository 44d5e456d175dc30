// What debug information says of the code, and the assembly that LLVM made of it, so that the trace
// needs no source file.
#include "db/record/recorder.h"
#include "engine/llvm/assembly/assembly.h"
#include "engine/llvm/log/log.h"

#include <strings.h>

void record_assembly(Recorder *recorder, const Module *module, const PassOptions *options) {
    bool stops_short =
        options->stop_after || (options->passes && strcasecmp(options->passes, ALL_PASSES) != 0);
    if (!module || !module->assembly.length || stops_short)
        return;
    SourceMap map = {.module = module};
    OWNED AssemblyLines lines = {0};
    assembly_read(&lines, &map.arena, module->assembly.bytes, recorder->function->name);
    vector_each (const AssemblyLine, line, &lines)
        vector_push(&map.lines, (SourceLine){line->line ? line->file : "", line->line, NULL});
    source_map_quote(&map);
    for (uint32_t index = 0; index < lines.count; index++) {
        const AssemblyLine *line = &lines.items[index];
        const SourceLine *place = &map.lines.items[index];
        database_insert(recorder->database, TABLE_ASSEMBLY,
                        &(AssemblyRow){.id = index + 1,
                                       .text = line->text,
                                       .comment = line->comment,
                                       .is_label = line->is_label,
                                       .block = line->block + 1,
                                       .file = place->file,
                                       .line = place->number,
                                       .quoted = place->text});
    }
    source_map_free(&map);
}

void record_source(Recorder *recorder, SourceMap *map) {
    Database *database = recorder->database;
    source_map_quote(map);
    for (uint32_t id = 1; id <= map->lines.count; id++) {
        const SourceLine *line = &map->lines.items[id - 1];
        database_insert(database, TABLE_SOURCES,
                        &(SourceRow){id, line->file, line->number, line->text});
    }
    vector_each (const SourcePlace, place, &map->places)
        database_insert(database, TABLE_LOCATIONS,
                        &(LocationRow){place->entry, place->line, place->caller});
    vector_each (const SourceVariable, variable, &map->variables)
        database_insert(database, TABLE_VARIABLES,
                        &(VariableRow){register_id(recorder, variable->reg), variable->name});
    vector_each (const MangledName, symbol, &map->symbols)
        database_insert(database, TABLE_SYMBOLS, &(SymbolRow){symbol->name, symbol->demangled});
}
