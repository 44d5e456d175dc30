// The sections of -debug-only=regalloc, each under a title between runs of asterisks. They give
// dumps that have no banner, and say where the decisions are:
//
//     INTERVALS, MACHINEINSTRS                           the code after liveintervals
//     JOINING INTERVALS, INTERVALS, MACHINEINSTRS        the coalescer's tries, and its code
//     GREEDY REGISTER ALLOCATION, INTERVALS, MACHINEINSTRS   greedy's code, and then its decisions
//     REGISTER MAP                                       the code before and after the rewriter
#include "engine/llvm/log/indexer.h"

#include <string.h>

static DumpPlace place_after(Indexer *indexer, const char *pass, const char *title) {
    return (DumpPlace){.pass = indexer_keep_word(indexer, pass, strlen(pass)),
                       .title = indexer_keep_word(indexer, title, strlen(title)),
                       .from_section = true};
}

static DumpPlaces *places_of(const Indexer *indexer, uint32_t function) {
    return indexer->module->functions.items[function].source;
}

void name_section_dump(Indexer *indexer) {
    Sections *sections = &indexer->sections;
    if (sections->awaited == AWAITS_COALESCED) {
        indexer->banner = place_after(indexer, "register-coalescer", "Register Coalescer");
        indexer->banner.events = sections->joins;
        indexer->banner.debug_events = true;
    } else if (sections->awaited == AWAITS_GIVEN) {
        indexer->banner = place_after(indexer, "greedy", "Greedy Register Allocator");
        indexer->banner.before = true;
    } else if (sections->awaited == AWAITS_INTERVALS) {
        indexer->banner = place_after(indexer, "liveintervals", "Live Interval Analysis");
    }
    sections->awaited = AWAITS_NOTHING;
}

// The last dump was the code that greedy was given, and nothing shows what it left.
static void end_without_dump(Indexer *indexer) {
    Sections *sections = &indexer->sections;
    if (!sections->deciding)
        return;
    DumpPlaces *places = places_of(indexer, sections->deciding - 1);
    DumpPlace place = vector_last(places);
    place.events = place.intervals;
    place.intervals = 0;
    place.before = false;
    place.debug_events = true;
    place.form = DUMP_ABSENT;
    place.hash++;
    vector_push_in(&indexer->module->arena, places, place);
    sections->deciding = 0;
}

void note_section_dump(Indexer *indexer, uint32_t function) {
    Sections *sections = &indexer->sections;
    DumpPlace *dump = &indexer->dump;
    DumpPlaces *places = places_of(indexer, function);
    bool decided = sections->deciding == function + 1 && is_allocator(dump);
    end_without_dump(indexer);
    if (dump->from_section && dump->before && dump->intervals)
        sections->deciding = function + 1;
    DumpPlace *last = places->count ? &vector_last(places) : NULL;
    // A dump with a banner says more than the one that a section gave for the same pass.
    bool again = last && last->from_section && !last->before && !dump->before &&
                 !dump->from_section && !dump->intervals &&
                 (last->pass == dump->pass || (is_coalescer(last) && is_coalescer(dump)));
    if (!last)
        dump->events = 0;
    if (!last || (!decided && !again))
        return;
    dump->events = last->events;
    dump->debug_events = last->debug_events;
    dump->intervals = last->intervals;
    places->count--;
}

// One that is cut off gives no dump.
static void end_rewriter_section(Indexer *indexer) {
    Sections *sections = &indexer->sections;
    const RewriterSection *section = &sections->rewriter;
    uint32_t function = indexer->repeatable - 1;
    bool whole = section->line && indexer->repeatable && section->labels &&
                 section->labels >= indexer->blocks && section->found == section->rewritten;
    for (DumpForm form = DUMP_TO_REWRITE; whole && form <= DUMP_REWRITTEN; form++) {
        if (form == DUMP_TO_REWRITE && !sections->deciding)
            continue;
        DumpPlace *dump = &indexer->dump;
        *dump = form == DUMP_TO_REWRITE
                    ? place_after(indexer, "greedy", "Greedy Register Allocator")
                    : place_after(indexer, "virtregrewriter", "Virtual Register Rewriter");
        dump->form = form;
        dump->line = section->line;
        dump->offset = section->offset;
        dump->line_count = section->last_line + 2 - section->line;
        dump->hash = dump->code_hash = dump->plain_hash = hash_number(section->line, form);
        indexer_add_dump(indexer, function);
        bits_add(&indexer->allocated, function);
        messages_note_dump(&indexer->messages, &indexer->module->functions.items[function]);
    }
    if (whole)
        indexer->last_closing = section->last_line;
    sections->rewriter = (RewriterSection){0};
}

static void note_rewriter_line(Indexer *indexer, const char *line) {
    RewriterSection *section = &indexer->sections.rewriter;
    SectionLine kind = classify_rewriter_line(line, &section->in_bundle);
    section->labels += kind == SECTION_LABEL;
    section->found += kind == SECTION_INSTRUCTION;
    section->rewritten += kind == SECTION_REWRITTEN;
    if (kind != SECTION_OTHER || !strcmp(line, "deleted.") || debug_after(line, "replace by:"))
        section->last_line = indexer->line;
}

static void note_title(Indexer *indexer, const char *title, off_t offset) {
    Sections *sections = &indexer->sections;
    sections->seen = true;
    if (!debug_after(title, "MACHINEINSTRS"))
        sections->intervals = 0;
    if (debug_after(title, "INTERVALS")) {
        sections->intervals = offset + 1;
    } else if (debug_after(title, "JOINING INTERVALS")) {
        sections->awaited = AWAITS_COALESCED;
        sections->joins = offset + 1;
    } else if (debug_after(title, "GREEDY REGISTER ALLOCATION")) {
        sections->awaited = AWAITS_GIVEN;
    } else if (debug_after(title, "REGISTER MAP")) {
        sections->rewriter = (RewriterSection){.line = indexer->line, .offset = offset};
    } else if (!debug_after(title, "MACHINEINSTRS") && !debug_after(title, "Function:")) {
        sections->awaited = AWAITS_NOTHING;
    }
}

void note_section_line(Indexer *indexer, const char *line, off_t offset) {
    Sections *sections = &indexer->sections;
    const char *title = debug_after(line, SECTION);
    bool begins_function = strstr(line, "Computing live-in reg-units");
    if (title || begins_function || strstr(line, BANNER) || string_starts_with(line, OPENING))
        end_rewriter_section(indexer);
    else if (sections->rewriter.line)
        note_rewriter_line(indexer, line);
    if (title)
        note_title(indexer, title, indexer->spools ? ftello(indexer->log->file) : offset);
    else if (begins_function)
        sections->awaited = AWAITS_INTERVALS;
    else if (strstr(line, BANNER) || string_starts_with(line, "# After "))
        sections->awaited = AWAITS_NOTHING;
}

void end_sections(Indexer *indexer) {
    end_rewriter_section(indexer);
    end_without_dump(indexer);
}
