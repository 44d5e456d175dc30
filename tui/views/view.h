// A view is a list of items that it knows how to draw. Scrolling, the cursor, searching and
// printing are the pager's work, and only the items on screen are ever drawn.
#pragma once

#include "tui/session/session.h"

typedef enum Shows { SHOWS_TRACE, SHOWS_FILE, SHOWS_ITSELF } Shows;

// The rows on screen, from the top.
typedef struct Window {
    Area heading, body;
    VECTOR(Place) rows;
    int cursor; // an index into the rows, or -1
} Window;

// All but the name, the summary, count and draw may be left out.
typedef struct View {
    const char *name, *summary;
    Shows shows;        // what must be open for it
    bool has_tab;       // it is in the row of tabs, and Tab reaches it
    bool lists_code;    // its items are the positions of the code; such views share a cursor
    bool filters;       // a search hides the items that do not match
    bool moves_by_item; // the cursor skips an item's later rows
    bool spans_runs;    // what it keeps stays when another run is shown
    bool panel_leads;   // its panel needs more room than it does

    uint32_t (*count)(Session *session);
    // Returns how many rows the item takes, 0 if it is hidden. Column 0 is for the cursor.
    int (*draw)(Session *session, uint32_t item, Area area);
    const char *empty; // what to say when no item shows

    // Draws what depends on the whole window: a heading, or a chart beside the items.
    void (*decorate)(Session *session, const Window *window);
    int (*heading_rows)(Session *session);
    // What stands beside or below the view, under its own rule.
    void (*panel)(Session *session, Area rule, Area area);

    // The item that the step is about, or NOWHERE to leave the cursor alone.
    uint32_t (*focus)(Session *session);
    // What Enter does. A view without it has no cursor, and only scrolls.
    bool (*choose)(Session *session, Place place, Error *error);
    const char *choice; // a word for that, for the hints
    // What `why` is to be about, for a view that is not one of the function. May be false.
    bool (*topic)(Session *session, Place place, Topic *topic);
} View;

extern const View code_view, values_view, phis_view, registers_view, graph_view, cfg_view,
    memory_view, diff_view, pass_diff_view, steps_view, stats_view, intervals_view, passes_view,
    step_view, source_view, why_view, history_view, pressure_view, reaching_view, dominates_view,
    origin_view, breakpoints_view, sql_view, bookmarks_view, output_view, runs_view, compare_view,
    functions_view, samples_view, help_view;

// NULL past the last.
const View *view_at(uint32_t index);

// Whether the session has open what a view or a command needs.
bool has_what_it_needs(const Session *session, Shows needs);
bool require(const Session *session, Shows needs, Error *error);

// What a view keeps between drawings; zeroed at first, and again when another function opens.
void *view_memory(Session *session, const View *view, size_t size,
                  void (*free_memory)(void *memory));

// Operations that several views share.
int one_heading_row(Session *session);
uint32_t one_item(Session *session);
uint32_t register_count(Session *session);
// The selected register, or else the step's first virtual one.
uint32_t focus_on_register(Session *session);
