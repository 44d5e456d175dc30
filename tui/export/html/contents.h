// What a page holds: all that the terminal would work out, so that the viewer has only to draw.
//
// The contents are lines, each a key, a space and JSON. viewer/types.js gives their shapes.
#pragma once

#include "tui/export/export.h"

// Each may take the scene to any step. False if the user has cancelled.
typedef bool ContentsWriter(Text *contents, Scene *scene, const Request *request, Error *error);

ContentsWriter html_add_tables, html_add_facts, html_add_steps, html_add_quiz, html_add_live_sets,
    html_add_chains, html_add_source, html_add_reports, html_add_pictures;

// json.c

// These add an element to an array or, with a name, a member to an object.
void json_begin(Text *json, const char *name, char bracket);
void json_add_string(Text *json, const char *name, const char *string);
void json_add_number(Text *json, const char *name, uint32_t number);
void json_add_verbatim(Text *json, const char *name, const char *value);
void json_add_flag(Text *json, const char *name, bool flag);
void json_add_numbers(Text *json, const char *name, const Numbers *numbers);

// prose.c

// In prose, what can be clicked stands between two marks: a register's id, "view=NAME" or
// "action=NAME", then a space and the words to show.
#define PROSE_MARK "\x7f"

// As json_add_string(), with the registers marked. A plain word is one only if among the
// `subjects`.
void json_add_prose(Text *json, const char *name, const Trace *trace, const Numbers *subjects,
                    const char *words);
// The same, with each register that holds a variable by that step called by it.
void json_add_sentence(Text *json, const char *name, const Scene *scene, const Numbers *subjects,
                       uint32_t step, const char *words);
// The same for an introduction or a remark. A sample's is reworded for the page's controls.
void json_add_lesson(Text *json, const char *name, const Trace *trace, const Numbers *subjects,
                     const char *words);

// lessons.c

// A sample's instructions for the terminal become ones for the page, or are left out.
void reword_lesson(Text *reworded, const char *words);
// Leaves out how to type the reply, since the page offers choices.
void reword_question(Text *reworded, const char *words);
