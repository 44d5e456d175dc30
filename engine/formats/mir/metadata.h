// Just enough of LLVM's debug metadata, as text, to find a location's file and a variable's name.
#pragma once

#include "engine/formats/mir/mir.h"

// A node is the text from its "!DIName(" on; it ends with its line at the latest.
typedef struct Metadata {
    NameTable numbers; // by the digits after the "!"
    VECTOR(const char *) nodes;
} Metadata;

void metadata_index(Metadata *metadata, Span ir);
void metadata_free(Metadata *metadata);

// These take NULL for a node, and give NULL or 0 where there is nothing.

// The node that a reference such as "!12" means, or the one that is written in place.
const char *metadata_node(const Metadata *metadata, const char *reference);
// The text of a field's value.
const char *metadata_field(const char *node, const char *name);
// Adds a quoted value with its escapes undone.
void add_ir_string(Text *text, const char *value);

// Where the words first stand on the line, outside quotes; or NULL.
const char *find_unquoted(const char *line, const char *words);
// Past the value that starts here, with any parentheses that belong to it.
const char *skip_value(const char *at);
