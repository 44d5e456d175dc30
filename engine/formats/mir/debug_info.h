// Debug information in MIR: `debug-location`, and the DBG_ instructions that name variables.
#pragma once

#include "engine/formats/mir/mir.h"
#include "engine/formats/source_map.h"

// Adds the MIR as it would be with none. A DBG_ line is left blank, so lines keep their numbers.
void mir_strip_debug_info(Text *plain, const char *mir);

// Fills in all of the map but the text of its lines, and its symbols.
void mir_read_debug_info(SourceMap *map, const Module *module, uint32_t index, Function *function);
// The same from a dump in a log, which has comments and names where MIR refers to metadata.
void mir_read_dump_debug_info(SourceMap *map, const char *dump, Function *function);
// Only the source lines, from a later dump that the function has been made to equal.
void mir_read_dump_locations(SourceMap *map, const char *dump, Function *function);
