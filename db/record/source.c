// What debug information says of the code, so that the trace needs no source file.
#include "db/record/recorder.h"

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
