// What the terminal works out once for a whole trace, and its views then go by at every step.
#include "db/query/phis.h"
#include "db/query/pressure.h"
#include "tui/draw/hues.h"
#include "tui/export/html/contents.h"

static void add_banks(Text *contents, const Trace *trace) {
    uint32_t busiest = busiest_bank(trace);
    json_add_string(contents, "busiest_bank",
                    busiest == NO_BANK ? "" : trace->banks.items[busiest].name);
    json_begin(contents, "banks", '[');
    vector_each (const Bank, bank, &trace->banks) {
        json_begin(contents, NULL, '{');
        json_add_string(contents, "name", bank->name);
        json_add_number(contents, "size", bank->families.count);
        text_add_character(contents, '}');
    }
    text_add_character(contents, ']');
}

static void add_widths(Text *contents, const Trace *trace) {
    json_begin(contents, "class_widths", '[');
    for (uint32_t id = 0; id < MAXIMUM(trace->classes.count, 1); id++)
        json_add_number(contents, NULL, class_width(trace, id));
    text_add_character(contents, ']');
}

static void add_physicals(Text *contents, const Trace *trace) {
    json_begin(contents, "physicals", '{');
    for (uint32_t reg = 1; reg < trace->registers.count; reg++) {
        if (register_kind(trace, reg) != REGISTER_PHYSICAL)
            continue;
        OWNED Text key = {0};
        text_add_number(&key, reg);
        json_begin(contents, key.bytes, '{');
        json_add_flag(contents, "competes", register_competes(trace, reg));
        Style style = physical_style(trace, reg);
        if (style >= FIRST_HUE)
            json_add_number(contents, "hue", style - FIRST_HUE);
        text_add_character(contents, '}');
    }
    text_add_character(contents, '}');
}

static void add_unnumbered(Text *contents, const Trace *trace) {
    json_begin(contents, "unnumbered", '[');
    for (uint32_t position = 0; position < trace->entries.count; position++)
        if (!trace->entries.items[position].numbered)
            json_add_number(contents, NULL, position);
    text_add_character(contents, ']');
}

static void add_copies(Text *contents, Trace *trace, uint32_t phi, bool of_result) {
    const TraceEntry *entries = trace->entries.items;
    json_begin(contents, of_result ? "result_copies" : "edge_copies", '[');
    for (uint32_t at = entries[phi].first_made; at != NOWHERE; at = entries[at].next_made)
        if (entries[at].numbered && phi_copy_gives_result(trace, at) == of_result)
            json_add_number(contents, NULL, at);
    text_add_character(contents, ']');
}

static void add_phis(Text *contents, Trace *trace) {
    json_begin(contents, "phis", '[');
    each_item (uint32_t, phi, &trace->phis) {
        json_begin(contents, NULL, '{');
        json_add_number(contents, "position", phi);
        json_add_number(contents, "whole_until", phi_whole_until(trace, phi));
        add_copies(contents, trace, phi, false);
        add_copies(contents, trace, phi, true);
        text_add_character(contents, '}');
    }
    text_add_character(contents, ']');
}

bool html_add_facts(Text *contents, Scene *scene, const Request *request, Error *error) {
    (void)request, (void)error;
    text_add(contents, "facts {");
    add_banks(contents, scene->trace);
    add_widths(contents, scene->trace);
    add_physicals(contents, scene->trace);
    add_unnumbered(contents, scene->trace);
    add_phis(contents, scene->trace);
    text_add(contents, "}\n");
    return true;
}
