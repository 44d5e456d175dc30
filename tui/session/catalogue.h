// What a view and a command are. Their tables lie in higher layers, and a session is handed them.
#pragma once

#include "tui/draw/picture.h"
#include "tui/session/scene.h"

typedef enum Shows { SHOWS_TRACE, SHOWS_FILE, SHOWS_ITSELF } Shows;

// The rows on screen, from the top.
typedef struct Window {
    Area heading, body;
    VECTOR(Place) rows;
    int cursor; // an index into the rows, or -1
} Window;

// What Enter leads to. Each number that a view leaves as NOWHERE stays as it is.
typedef struct Jump {
    uint32_t run, step, reg;       // the last is to be selected; 0 for none
    uint32_t position, slot;       // for the cursor in the code, by either name
    bool returns;                  // Esc is to come back to the view
    bool unfolds;                  // the item joins the view's unfolded ones, or leaves them
    Topic topic;                   // for `why`, in a view that names topics
    const char *remark;            // to be said
    const char *refusal, *command; // an error to report, or a command to run, instead of all that
    Text argument;
} Jump;

// A view is a list of items that it knows how to draw. Scrolling, the cursor, searching and
// printing are the pager's work, and only the items on screen are ever drawn.
// All but the name, the summary, count and draw may be left out.
typedef struct View {
    const char *name, *summary;
    Shows shows;        // what must be open for it
    bool has_tab;       // it is in the row of tabs, and Tab reaches it
    bool lists_code;    // its items are the positions of the code; such views share a cursor
    bool filters;       // a search hides the items that do not match
    bool moves_by_item; // the cursor skips an item's later rows
    bool spans_runs;    // what it keeps stays when another run is shown
    bool holds_answer;  // a command fills what it keeps, so a copy of the scene borrows that
    bool names_topics;  // its jumps say what `why` is to be about
    bool panel_leads;   // its panel needs more room than it does

    // Slow work that `show` does first, with progress, and that may refuse the view.
    bool (*prepare)(const Scene *scene, Error *error);
    uint32_t (*count)(const Scene *scene);
    // Returns how many rows the item takes, 0 if it is hidden. Column 0 is for the cursor.
    int (*draw)(const Scene *scene, uint32_t item, Area area);
    const char *empty; // what to say when no item shows

    // Draws what depends on the whole window: a heading, or a chart beside the items.
    void (*decorate)(const Scene *scene, const Window *window);
    // For a pen: what .svg draws in place of the items, and .tex puts on a slide. It may be empty.
    Picture (*picture)(const Scene *scene);
    int heading;                             // how many rows that has, if not one
    int (*heading_rows)(const Scene *scene); // likewise, if it varies
    // What stands beside or below the view, under its own rule.
    void (*panel)(const Scene *scene, Area rule, Area area);

    // The item that the step is about, or NOWHERE to leave the cursor alone.
    uint32_t (*focus)(const Scene *scene);
    // Where Enter leads. A view without it has no cursor, and only scrolls.
    void (*choose)(const Scene *scene, Place place, Jump *jump);
    const char *choice; // a word for that, for the hints, if not "see in code"
} View;

typedef struct Command {
    const char *name;
    const char *arguments; // as help shows them; in brackets if optional; NULL if there are none
    const char *summary;
    // The argument is the rest of the line, trimmed; it may be empty.
    bool (*run)(Session *session, const char *argument, Error *error);
    // Lists what the argument may be, beside the words that `arguments` spells. May be NULL.
    void (*complete)(const Scene *scene, Strings *words);
    Shows needs;
    bool takes_file;
    // For one that takes more after its file: lists what may follow `typed`, the argument up to the
    // word being completed. False if that is still the file's name.
    bool (*complete_rest)(const Scene *scene, const char *typed, Strings *words);
} Command;

typedef struct Catalogue {
    const View *code, *functions, *samples; // shown first for a function, a file, and nothing
    const View *graph;                      // and for a bare graph
    const View *compare;                    // and for an answer
    const Command *(*command_at)(uint32_t index);
    const Command *(*command_named)(const char *name, size_t length, Error *error);
} Catalogue;

// Where Enter would lead from there, in the view that is shown.
Jump jump_from(const Scene *scene, Place place);
