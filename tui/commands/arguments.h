// Reading and completing the kinds of argument that several commands take.
#pragma once

#include "tui/session/session.h"

// With a leading ~/ replaced, since no shell has seen it.
Text path_for(const char *argument);
// An optional count; 1 if there is none.
bool take_count(const char *argument, uint32_t *count, Error *error);
// 0, with an error, if there is none.
uint32_t register_named(const Scene *scene, const char *name, Error *error);
// The position of a block's label; NOWHERE if there is none.
uint32_t label_named(const Snapshot *snapshot, const char *name);
// The same for a block's name or a slot index.
uint32_t position_named(const Snapshot *snapshot, const char *name);
// What is selected, or else under the cursor, in whichever view is shown.
Topic topic_at_cursor(Session *session);
// A register, a value, a block or a slot index; with no name, the topic at the cursor.
bool topic_named(Session *session, const char *name, Topic *topic, Error *error);

// The registers that hold a variable of the source in the end, a spilled one first.
Numbers variable_holders(const Scene *scene, const char *name);

void complete_register(const Scene *scene, Strings *words);
void complete_block(const Scene *scene, Strings *words);
void complete_pass(const Scene *scene, Strings *words);
void complete_bookmark(const Scene *scene, Strings *words);
