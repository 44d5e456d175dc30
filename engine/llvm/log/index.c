// One walk over a log, to find its functions, their dumps and the target. A dump looks like this:
//
//     # *** IR Dump After Greedy Register Allocator (greedy) ***:
//     # Machine code for function gcd: NoPHIs, TracksLiveness
//     ...
//     # End machine code for function gcd.
//
// What stands between dumps is passed over, but for LLVM's messages of failure.
#include "engine/llvm/log/log.h"

#include "engine/formats/mir/metadata.h"
#include "engine/llvm/log/indexer.h"
#include "engine/llvm/watcher/protocol.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LINES_BETWEEN_REPORTS = 4096,
    // Nobody lists this many passes by name, so a log that has them was made with -print-*-all.
    PASSES_OF_A_COMPLETE_LOG = 16,
};

static const char introduction[] =
    "LLVM's own passes\n"
    "A log shows the code after each pass, not why the pass changed it. So each step here is a\n"
    "change that passwalk observed between two dumps, in an order of its own, and only a pass's\n"
    "last step is code that LLVM printed. Intervals and value numbers are computed from the "
    "code.\n";

static const char debug_introduction[] =
    "LLVM's own passes\n"
    "The steps of the coalescer and of greedy are LLVM's own decisions, as its debug output gives\n"
    "them. What passwalk works out from them is marked as derived. A step whose rule is "
    "`observed`\n"
    "is a change between two dumps.\n";

static const char watched_introduction[] =
    "LLVM's own passes\n"
    "passwalk watched llc's register allocator, so its steps are LLVM's own decisions, in LLVM's\n"
    "order. What passwalk works out from them is marked as derived. In any other pass a step is a\n"
    "change between two dumps, and only the last is code that LLVM printed.\n";

enum { MOST_SAMPLED_BYTES = 1 << 18 };

uint64_t hash_string(uint64_t hash, const char *string) {
    size_t length = string ? strlen(string) : 0;
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        // A copy of a constant size is one load, so the last word overlaps the one before it.
        if (length >= sizeof word)
            memcpy(&word, string + MINIMUM(at, length - sizeof word), sizeof word);
        else
            memcpy(&word, string, length);
        hash = hash_number(hash, word);
    }
    return hash_number(hash, length);
}

const char *indexer_keep_word(Indexer *indexer, const char *start, size_t length) {
    uint32_t number = names_find(&indexer->words, start, length);
    if (number != NAME_ABSENT)
        return indexer->kept.items[number];
    const char *word = arena_string(&indexer->module->arena, start, length);
    names_set(&indexer->words, word, length, indexer->kept.count);
    vector_push(&indexer->kept, word);
    return word;
}

// banner: '*** IR Dump ' ('After ' | 'Before ') title [' (' argument ')'] [' on ' function] ' ***'
static void read_banner(Indexer *indexer, char *words) {
    bool before = string_starts_with(words, "Before ");
    char *title = words + strcspn(words, " "), *end = strstr(title, " ***");
    if (!end || end == title++)
        return;
    *end = '\0';
    char *open = strrchr(title, '('), *close = open ? open + strcspn(open, " )") : NULL;
    bool has_argument = open && open > title && *close == ')' && close > open + 1;
    if (!has_argument && strstr(title, " on "))
        end = strstr(title, " on ");
    indexer->banner =
        (DumpPlace){.title = indexer_keep_word(indexer, title,
                                               (size_t)((has_argument ? open - 1 : end) - title)),
                    .before = before};
    for (char *at = title; !has_argument && at < end; at++)
        *at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : '-';
    indexer->banner.pass = has_argument
                               ? indexer_keep_word(indexer, open + 1, (size_t)(close - open - 1))
                               : indexer_keep_word(indexer, title, (size_t)(end - title));
}

static void abandon_dump(Indexer *indexer) {
    if (indexer->open && !indexer->unfinished++)
        indexer->first_unfinished = indexer->dump.line;
    indexer->open = false;
}

// The verifier gives a pass's title alone. The function's last dump may have its name too.
static DumpPlace name_verifier_dump(Indexer *indexer) {
    const Text *name = &indexer->name;
    uint32_t index = names_find(&indexer->functions, text_string(name), name->length);
    const DumpPlaces *places =
        index == NAME_ABSENT ? NULL : indexer->module->functions.items[index].source;
    if (places && vector_last(places).title == indexer->verified)
        return (DumpPlace){.pass = vector_last(places).pass, .title = indexer->verified};
    OWNED Text banner = {0};
    text_format(&banner, "After %s ***", indexer->verified);
    read_banner(indexer, banner.bytes);
    return indexer->banner;
}

static void begin_dump(Indexer *indexer, const char *heading, off_t offset) {
    abandon_dump(indexer);
    const char *colon = strrchr(heading, ':');
    text_truncate(&indexer->name, 0);
    text_add_bytes(&indexer->name, heading, colon ? (size_t)(colon - heading) : strlen(heading));
    if (indexer->sections.intervals)
        name_section_dump(indexer);
    indexer->repeats = !indexer->banner.pass && indexer->verified;
    if (indexer->repeats)
        indexer->banner = name_verifier_dump(indexer);
    indexer->verified = NULL;
    indexer->dump = indexer->banner.pass ? indexer->banner
                                         : (DumpPlace){.pass = "dump", .title = "An unnamed dump"};
    indexer->dump.intervals = indexer->sections.intervals;
    indexer->sections.intervals = 0;
    indexer->dump.line = indexer->line;
    indexer->dump.offset = indexer->spools ? ftello(indexer->log->file) : offset;
    indexer->banner = (DumpPlace){0};
    indexer->has_no_virtuals = colon && strstr(colon, "NoVRegs");
    indexer->dump.allocated = indexer->has_no_virtuals;
    indexer->dump.failed_allocation = colon && strstr(colon, "FailedRegAlloc");
    indexer->blocks = indexer->instructions = 0;
    indexer->open = true;
}

// A log of several compilations may hold a function twice. Then it starts again from its first
// pass.
static bool starts_again(const Indexer *indexer, uint32_t index) {
    const DumpPlaces *places = indexer->module->functions.items[index].source;
    return bits_has(&indexer->allocated, index) && !indexer->has_no_virtuals &&
           places->items[0].pass == indexer->dump.pass;
}

static uint32_t function_of_dump(Indexer *indexer) {
    Module *module = indexer->module;
    Text *name = &indexer->name;
    uint32_t index = names_find(&indexer->functions, text_string(name), name->length);
    if (index != NAME_ABSENT && !starts_again(indexer, index))
        return index;
    names_set(&indexer->functions, arena_string(&module->arena, text_string(name), name->length),
              name->length, module->functions.count);
    if (index != NAME_ABSENT)
        text_format(name, "@%u", indexer->dump.line);
    vector_push(&module->functions,
                (ModuleFunction){.name = arena_string(&module->arena, name->bytes, name->length),
                                 .line = indexer->dump.line,
                                 .source = ARENA_NEW(&module->arena, DumpPlaces, 1)});
    return module->functions.count - 1;
}

// A run counts only if the allocator's own dump comes next.
void indexer_add_dump(Indexer *indexer, uint32_t index) {
    DumpPlaces *places = indexer->module->functions.items[index].source;
    WatchedRun *run = &indexer->run;
    if (run->state == RUN_ENDED && run->function == index && run->given.line_count &&
        is_allocator(&indexer->dump)) {
        run->given.pass = indexer->dump.pass;
        run->given.title = indexer->dump.title;
        run->given.before = true;
        vector_push_in(&indexer->module->arena, places, run->given);
        indexer->dump.events = run->events;
    }
    run->state = RUN_NONE;
    note_section_dump(indexer, index);
    vector_push_in(&indexer->module->arena, places, indexer->dump);
}

// Before instruction selection there are no blocks. Such a dump is kept for its pass's name.
static void end_dump(Indexer *indexer) {
    indexer->dump.line_count = indexer->blocks ? indexer->line + 1 - indexer->dump.line : 0;
    indexer->last_closing = indexer->line;
    indexer->open = false;
    if (indexer->run.state == RUN_BEGUN) {
        const Text *name = &indexer->name;
        uint32_t known = names_find(&indexer->functions, text_string(name), name->length);
        indexer->run =
            (WatchedRun){RUN_DECIDING, indexer->dump,
                         known == NAME_ABSENT ? indexer->module->functions.count : known,
                         indexer->spools ? ftello(indexer->log->file) : indexer->lines.offset};
        return;
    }
    uint32_t index = function_of_dump(indexer);
    ModuleFunction *function = &indexer->module->functions.items[index];
    function->size = function->size ? function->size : indexer->instructions;
    DumpPlaces *places = function->source;
    indexer->last_dump = indexer->dump;
    if (!indexer->repeats || !places->count || indexer->dump.intervals ||
        vector_last(places).code_hash != indexer->dump.code_hash)
        indexer_add_dump(indexer, index);
    messages_note_dump(&indexer->messages, function);
    indexer->repeatable = index + 1;
    if (indexer->has_no_virtuals && indexer->blocks)
        bits_add(&indexer->allocated, index);
    indexer->latest = index + 1;
}

static void note_dump_line(Indexer *indexer, const char *line) {
    if (indexer->spools)
        (void)fprintf(indexer->log->file, "%s\n", line);
    // Only the dumps of LLVM IR name the triple, and a log of chosen passes may have none.
    if (!indexer->triple.length && indexer->sample.length < MOST_SAMPLED_BYTES)
        text_format(&indexer->sample, "%s\n", line);
    const char *code = line + strspn(line, "0123456789B \t");
    uint64_t hash = hash_string(0, code);
    indexer->dump.hash =
        hash_number(hash_number(indexer->dump.hash, hash), strtoul(line, NULL, 10));
    bool is_label = string_starts_with(code, "bb.");
    bool is_debug = string_starts_with(code, "DBG_");
    if (is_label || indexer->blocks) {
        indexer->dump.code_hash = hash_number(indexer->dump.code_hash, hash);
        if (*code && !is_debug)
            indexer->dump.plain_hash = hash_number(indexer->dump.plain_hash, hash);
    }
    if (is_label)
        indexer->blocks++;
    else if (string_starts_with(code, CLOSING))
        end_dump(indexer);
    else if (indexer->blocks && *code && *code != ';' && !string_starts_with(code, "successors:"))
        indexer->instructions += !is_debug && *code != '}' && !string_starts_with(code, "liveins:");
}

// Machine dumps name a source file without its folder, which only a dump of the module gives.
static void note_source_file(Indexer *indexer, const char *line) {
    const char *node = strstr(line, " = !DIFile(");
    OWNED Text name = {0}, path = {0};
    add_ir_string(&name, metadata_field(node, "filename"));
    add_ir_string(&path, metadata_field(node, "directory"));
    Log *log = indexer->log;
    Arena *arena = &indexer->module->arena;
    if (name.length && path.length && *name.bytes != '/') {
        text_format(&path, "/%s", name.bytes);
        uint32_t known = names_find(&log->sources, name.bytes, name.length);
        if (known == NAME_ABSENT) {
            names_set(&log->sources, arena_string(arena, name.bytes, name.length), name.length,
                      log->paths.count);
            vector_push_in(arena, &log->paths, arena_string(arena, path.bytes, path.length));
        } else if (strcmp(log->paths.items[known], path.bytes) != 0) {
            log->paths.items[known] = ""; // two files have that name
        }
    }
}

// The watcher prints a word in place of a dump that would be the same as the last.
static void repeat_dump(Indexer *indexer) {
    if (!indexer->repeatable || !indexer->banner.pass)
        return;
    indexer->dump = indexer->last_dump;
    indexer->dump.pass = indexer->banner.pass;
    indexer->dump.title = indexer->banner.title;
    indexer->dump.before = indexer->banner.before;
    indexer->dump.line = indexer->line;
    indexer_add_dump(indexer, indexer->repeatable - 1);
    messages_note_dump(&indexer->messages,
                       &indexer->module->functions.items[indexer->repeatable - 1]);
    indexer->latest = indexer->repeatable;
}

static void note_watched_line(Indexer *indexer, const char *line) {
    const char *words = line + strlen(WATCHER_PREFIX);
    if (indexer->spools)
        (void)fprintf(indexer->log->file, "%s\n", line);
    if (!strcmp(words, "begin"))
        indexer->run.state = RUN_BEGUN;
    else if (!strcmp(words, "end") && indexer->run.state == RUN_DECIDING)
        indexer->run.state = RUN_ENDED;
    else if (!strcmp(words, "unchanged"))
        repeat_dump(indexer);
    indexer->banner = (DumpPlace){0};
    indexer->log->has_runs |= indexer->run.state == RUN_BEGUN;
    indexer->log->watched |= !strcmp(words, "ready");
}

// People paste an INTERVALS section and its code without the lines that open and close a dump.
static void note_pasted_line(Indexer *indexer, const char *line, off_t offset) {
    Sections *sections = &indexer->sections;
    SectionLine kind = classify_rewriter_line(line, &sections->rewriter.in_bundle);
    if (!indexer->open && kind == SECTION_LABEL) {
        begin_dump(indexer, "pasted", offset);
        sections->pasted = true;
    } else if (sections->pasted && kind == SECTION_OTHER && *line && *line != ';') {
        end_dump(indexer);
        sections->pasted = false;
    }
}

static void note_line(Indexer *indexer, char *line, off_t offset) {
    if (!indexer->open && string_starts_with(line, WATCHER_PREFIX)) {
        note_watched_line(indexer, line);
        return;
    }
    messages_note_line(&indexer->messages, line, indexer->line, indexer->open);
    line += strspn(line, " \t");
    if (indexer->sections.pasted || indexer->sections.intervals)
        note_pasted_line(indexer, line, offset);
    if (!indexer->open)
        note_section_line(indexer, line, offset);
    bool in_stage = !indexer->open && note_stage_line(indexer, line, offset);
    char *banner = *line && strchr("#;*", *line) ? line + strspn(line, "#; ") : line;
    if (string_starts_with(banner, BANNER)) {
        abandon_dump(indexer);
        indexer->has_banners = true;
        // -print-changed has a banner for each pass that it leaves out, too.
        bool has_dump = !strstr(banner, " omitted because ") && !strstr(banner, " filtered out ");
        read_banner(indexer, banner + strlen(BANNER));
        indexer->banner = has_dump ? indexer->banner : (DumpPlace){0};
    } else if (string_starts_with(line, OPENING)) {
        begin_dump(indexer, line + strlen(OPENING), offset);
    } else if (!indexer->open && *line) {
        if (indexer->banner.pass)
            indexer->latest = 0;
        indexer->banner = (DumpPlace){0};
        if (!indexer->stray_closing && string_starts_with(line, CLOSING))
            indexer->stray_closing = indexer->line;
        if (string_starts_with(line, "# After "))
            indexer->verified = indexer_keep_word(indexer, line + strlen("# After "),
                                                  strlen(line) - strlen("# After "));
        if (*line == '!')
            note_source_file(indexer, line);
        const char *triple = string_starts_with(line, "target triple = \"") ? strchr(line, '"') : 0;
        if (triple && !indexer->triple.length)
            text_add_bytes(&indexer->triple, triple + 1, strcspn(triple + 1, "\""));
    }
    if (indexer->open)
        note_dump_line(indexer, line);
    else if (indexer->spools && (indexer->sections.seen || in_stage))
        (void)fprintf(indexer->log->file, "%s\n", line);
}

// Why a log with this line cannot be read, or NULL.
static const char *find_obstacle(const Indexer *indexer, const char *line) {
    // Further on, a zero byte may be from other output.
    if (indexer->line <= 2 && (indexer->lines.has_zero || string_starts_with(line, "\xFF\xFE")))
        return "this is UTF-16 or binary data; save it as UTF-8 text";
    if (strchr(line, '\r') && strstr(line, OPENING) && strstr(line, CLOSING))
        return "its lines end in a carriage return (CR) alone; save it with LF or CRLF line ends";
    if (*line != '+' && *line != '-')
        return NULL;
    const char *code = line + 1 + strspn(line + 1, "0123456789B\t");
    if (string_starts_with(code, OPENING) ||
        (indexer->open && (string_starts_with(code, "bb.") || string_starts_with(code, "  "))))
        return "this dump is a diff, as -print-changed=diff and cdiff print; make the log with "
               "-print-after-all, or with -print-changed=quiet for a smaller one";
    return NULL;
}

static bool walk(Indexer *indexer, uint64_t size, const Progress *progress, Error *error) {
    off_t offset = indexer->lines.offset;
    for (char *line; (line = log_next_line(&indexer->lines)); offset = indexer->lines.offset) {
        if (indexer->line++ % LINES_BETWEEN_REPORTS == 0 &&
            !progress_continue(progress, "reading the log", (uint64_t)offset, size))
            return fail_cancelled(error);
        const char *obstacle = find_obstacle(indexer, line);
        if (obstacle)
            return fail_at(error, (Location){indexer->module->file, indexer->line, 1}, "%s",
                           obstacle);
        note_line(indexer, line, offset);
    }
    if (indexer->sections.pasted) {
        indexer->line++;
        end_dump(indexer);
    }
    end_sections(indexer);
    Location location = {.file = indexer->module->file};
    if (indexer->lines.too_long)
        return fail_at(error, (Location){location.file, indexer->line + 1, 1},
                       "this line is past the limit of %d MB", LONGEST_LINE_MB);
    if (ferror(indexer->lines.file))
        return fail_at(error, location, "cannot read it: %s", strerror(errno));
    return !indexer->spools || (!fflush(indexer->log->file) && !ferror(indexer->log->file)) ||
           fail_at(error, location, "cannot keep its dumps in a temporary file: %s",
                   strerror(errno));
}

// Where every pass has a dump before it, each is also the dump after the pass before.
static void settle_places(DumpPlaces *places, bool complete) {
    for (uint32_t index = places->count; complete && index-- > 1;) {
        DumpPlace *place = &places->items[index];
        if (place->before && place[-1].before && !(index + 1 < places->count && place[1].events)) {
            place->pass = place[-1].pass;
            place->title = place[-1].title;
            place->before = false;
        }
    }
    uint32_t kept = 0;
    vector_each (DumpPlace, place, places)
        if (place->line_count)
            places->items[kept++] = *place;
    places->count = kept;
}

// Every target lays out the frame, though some keep virtual registers to the end.
static bool stops_before_allocation(const Indexer *indexer, uint32_t index) {
    const DumpPlaces *places = indexer->module->functions.items[index].source;
    vector_each (const DumpPlace, place, places)
        if (strstr(place->pass, "prolog") || strstr(place->pass, "asm-printer"))
            return false;
    return indexer->log->complete && !bits_has(&indexer->allocated, index);
}

static void mark_early_ends(Indexer *indexer) {
    const Text *name = &indexer->name;
    uint32_t cut =
        indexer->open ? names_find(&indexer->functions, text_string(name), name->length)
        : indexer->banner.pass || (indexer->lines.unended && indexer->line != indexer->last_closing)
            ? indexer->latest - 1
            : NAME_ABSENT;
    for (uint32_t index = 0; index < indexer->module->functions.count; index++) {
        DumpPlace *last =
            &vector_last((DumpPlaces *)indexer->module->functions.items[index].source);
        last->ends_early = last->form == DUMP_ABSENT ||
                           (index == cut && !strstr(last->pass, "asm-printer")) ||
                           stops_before_allocation(indexer, index);
    }
}

// Leaves the dump before PHI elimination, and those from there to the last of an allocator's.
static void keep_allocation_passes(DumpPlaces *places) {
    uint32_t first = 0, end = places->count;
    for (uint32_t index = 0; index < places->count; index++) {
        const DumpPlace *place = &places->items[index];
        if (index && !place->before && !strcmp(place->pass, "phi-node-elimination"))
            first = index - 1;
        if (is_allocator(place) || is_rewriter(place))
            end = index + 1;
    }
    places->items += first < end ? first : 0;
    places->capacity = places->count = end - (first < end ? first : 0);
}

static void settle_functions(Module *module, bool complete) {
    uint32_t kept = 0;
    vector_each (ModuleFunction, function, &module->functions) {
        DumpPlaces *places = function->source;
        settle_places(places, complete);
        if (module->options.llvm_passes == LLVM_ALLOCATION_PASSES)
            keep_allocation_passes(places);
        if (places->count)
            module->functions.items[kept++] = *function;
    }
    module->functions.count = kept;
}

static void choose_target(Indexer *indexer) {
    Module *module = indexer->module;
    const char *name = indexer->triple.length ? indexer->triple.bytes
                                              : target_given_away(text_string(&indexer->sample));
    if (module->target || (name && (module->target = target_built_in(name))))
        return;
    module->target = target_undescribed(name);
    if (!indexer->functions.count)
        return;
    text_format(&module->notices,
                "%s%s, so lanes, overlaps between physical registers and what calls clobber are "
                "unknown; --target gives a description\n",
                name ? "there is no description of " : "the log names no target", name ? name : "");
}

static void note_losses(Indexer *indexer) {
    Module *module = indexer->module;
    if (indexer->unfinished)
        text_format(&module->notices,
                    "%s:%u: this dump is cut off by other output, so it is left out (%u in all)\n",
                    module->file, indexer->first_unfinished, indexer->unfinished);
    else if (indexer->stray_closing)
        text_format(&module->notices,
                    "%s:%u: the dump that ends here has no sound first line, so it is left out\n",
                    module->file, indexer->stray_closing);
    if (indexer->open)
        text_format(&module->notices,
                    "%s:%u: the log is cut off in the dump of %s %s %s; that dump is left out, "
                    "and every whole one is shown\n",
                    module->file, indexer->line, text_string(&indexer->name),
                    indexer->dump.before ? "before" : "after", indexer->dump.pass);
    else if (indexer->lines.unended && indexer->line != indexer->last_closing)
        text_format(&module->notices,
                    "%s:%u: the log is cut off in this line; every whole dump is shown\n",
                    module->file, indexer->line);
}

static bool finish(Indexer *indexer, Error *error) {
    Module *module = indexer->module;
    indexer->log->complete = indexer->kept.count >= 2 * PASSES_OF_A_COMPLETE_LOG;
    mark_early_ends(indexer);
    settle_functions(module, indexer->log->complete);
    if (module->functions.count)
        messages_attribute(module);
    if (module->options.llvm_passes == LLVM_ALL_PASSES || !indexer->log->messages.count)
        list_ir_functions(indexer);
    if (!module->functions.count && indexer->log->messages.count)
        return fail_with_message(module, indexer->log->messages.items, error);
    if (!module->functions.count)
        return fail_at(
            error, (Location){.file = module->file},
            "%s; make a log with `llc -print-after-all f.ll 2> f.log`, with clang's `-c -mllvm "
            "-print-after-all` or rustc's `-C llvm-args=-print-after-all`, or let passwalk make "
            "it: "
            "`passwalk --llvm f.c`",
            indexer->open ? "it is cut off before the end of its first dump of machine code"
            : indexer->sections.seen ? "it has LLVM's debug output without the code that this is "
                                       "about, which is under MACHINEINSTRS"
            : indexer->has_banners ? "it holds only dumps of LLVM IR and none of machine code, so "
                                     "it may end before instruction selection"
                                   : "it holds no dump of machine code");
    note_losses(indexer);
    choose_target(indexer);
    module->introduction = indexer->log->watched    ? watched_introduction
                           : indexer->sections.seen ? debug_introduction
                                                    : introduction;
    module->read_function = log_read_function;
    module->read_debug_info = log_read_debug_info;
    return true;
}

static void close_log(Module *module) {
    names_free(&((Log *)module->source)->sources);
    names_free(&((Log *)module->source)->ir_names);
    (void)fclose(((Log *)module->source)->file);
}

bool log_open_stream(Module *module, FILE *stream, const Progress *progress, Error *error) {
    struct stat status;
    bool regular = stream != stdin && !fstat(fileno(stream), &status) && S_ISREG(status.st_mode);
    Log *log = module->source = ARENA_NEW(&module->arena, Log, 1);
    log->file = regular ? stream : tmpfile();
    module->close = log->file ? close_log : NULL;
    Indexer indexer = {.module = module,
                       .log = log,
                       .lines.file = stream,
                       .spools = !regular,
                       .messages.module = module};
    bool opened = (log->file || fail(error, "cannot make a temporary file: %s", strerror(errno))) &&
                  walk(&indexer, regular ? (uint64_t)status.st_size : 0, progress, error) &&
                  finish(&indexer, error);
    if (!regular && stream != stdin)
        (void)fclose(stream);
    free(indexer.lines.line);
    text_free(&indexer.triple);
    text_free(&indexer.sample);
    text_free(&indexer.name);
    text_free(&indexer.messages.defined);
    names_free(&indexer.words);
    names_free(&indexer.functions);
    vector_free(&indexer.kept);
    vector_free(&indexer.allocated);
    return opened;
}

bool log_open(Module *module, const char *path, const Progress *progress, Error *error) {
    Text *text = &module->text;
    FILE *stream = path          ? fopen(path, "rb")
                   : text->bytes ? fmemopen(text->bytes, text->length, "r")
                                 : stdin;
    return stream ? log_open_stream(module, stream, progress, error)
                  : fail_at(error, (Location){.file = module->file}, "cannot open it: %s",
                            strerror(errno));
}
