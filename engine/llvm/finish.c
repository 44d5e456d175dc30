// llc goes on to move, merge and replace instructions, but it keeps their debug locations. So each
// is given its own id for a line number, and `.loc` then tells where it went.
#include "engine/llvm/finish.h"

#include "engine/analysis/obstacles.h"
#include "engine/formats/mir/debug_info.h"
#include "engine/formats/mir/metadata.h"
#include "engine/formats/run_lines.h"
#include "engine/llvm/llvm_tools.h"

enum { TAG_COLUMN = 999 }; // tells an id from the line that llc gives a prologue
enum { FIRST_WITH_SAFE_LICM = 22 };

// Numbers far above any module's own.
#define SCOPE "!2000000000"
static const char made_up_metadata[] =
    "  " SCOPE " = distinct !DISubprogram(name: \"f\", file: !2000000001, type: "
    "!DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !2000000002)\n"
    "  !2000000001 = !DIFile(filename: \"f\", directory: \"\")\n"
    "  !2000000002 = distinct !DICompileUnit(language: DW_LANG_C, file: !2000000001, "
    "emissionKind: LineTablesOnly)\n"
    "  !llvm.dbg.cu = !{!2000000002}\n";
static const char debug_version[] = "  !2000000003 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
                                    "  !llvm.module.flags = !{!2000000003}\n";

bool assembly_is_ready(Function *function, Error *error) {
    return (!has_virtual_registers(function) && !has_phis(function)) ||
           fail_usage(error, "%s is not allocated yet; assembly needs the passes up to rewrite",
                      function->name);
}

static void add_unless_set(Process *llc, const char *flag) {
    if (!llc_flags_set(llc->arguments.items + 1, llc->arguments.count - 1, flag))
        vector_push(&llc->arguments, flag);
}

// MIR that passwalk did not make is finished as its RUN line says.
static void add_usual_flags(Process *llc, LlvmTools *tools, const Module *module, const Text *mir) {
    LlcCommands commands = run_lines_read(&tools->arena, text_string(mir));
    const InputOptions *input = &module->options;
    if (commands.count)
        each_item (const char *, flag, commands.items)
            if (!llc_flags_set(input->llc_flags, input->llc_flag_count, flag))
                vector_push(&llc->arguments, flag);
    for (uint32_t index = 0; index < input->llc_flag_count; index++)
        vector_push(&llc->arguments, input->llc_flags[index]);
    const char *const usual[] = {"-O2", "-relocation-model=pic"};
    array_each (const char *const, flag, usual)
        add_unless_set(llc, *flag);
}

typedef enum Finish { FINISH_PLAIN, FINISH_TAGGED, FINISH_UNMERGED } Finish;

static bool run_llc(Text *assembly, const Module *module, const Text *mir, Finish finish,
                    const Progress *progress, Error *error) {
    LlvmTools tools = {.progress = progress,
                       .clang = module->options.clang,
                       .llc = module->llc.length ? module->llc.bytes : module->options.llc};
    Process llc = {.input = mir->bytes, .input_length = mir->length};
    bool done = llvm_tools_find(&tools, false, error);
    vector_push(&llc.arguments, tools.llc);
    each_item (const char *, flag, &module->llc_flags)
        vector_push(&llc.arguments, flag);
    if (!module->llc_flags.count)
        add_usual_flags(&llc, &tools, module, mir);
    if (finish != FINISH_PLAIN)
        vector_push(&llc.arguments, "-use-unknown-locations=Enable");
    if (finish == FINISH_UNMERGED)
        add_unless_set(&llc, "-enable-tail-merge=false");
    // Older versions take code with no virtual registers for SSA. This pass may then make new
    // ones, on which a later pass crashes.
    long version = done ? llvm_tools_version(&tools, tools.llc) : 0;
    if (version && version < FIRST_WITH_SAFE_LICM)
        add_unless_set(&llc, "-disable-postra-machine-licm");
    const char *const flags[] = {"-start-after=virtregrewriter", "-x=mir", "-o", "-", "-"};
    array_each (const char *const, flag, flags)
        vector_push(&llc.arguments, *flag);
    done = done && process_run(&llc, "running llc", progress, error);
    if (done && llc.status) {
        llvm_tools_fail(&llc, module->file, error);
        Error cause = *error;
        done = fail_at(error, (Location){.file = module->file},
                       "llc cannot finish the allocated code: %.1000s", cause.message);
    }
    if (done)
        text_add_bytes(assembly, text_string(&llc.output), llc.output.length);
    process_free(&llc);
    arena_free(&tools.arena);
    return done;
}

bool assembly_finish(Text *assembly, const Module *module, const Text *mir,
                     const Progress *progress, Error *error) {
    return run_llc(assembly, module, mir, FINISH_PLAIN, progress, error);
}

// The IR

// "@name(" in a `define` line.
static Span name_defined(const char *line) {
    const char *start = find_unquoted(line, "@");
    const char *end = start ? find_unquoted(start, "(") : NULL;
    return end ? (Span){start, end + 1} : (Span){0};
}

// A function that is given debug information may not call itself without a location. The IR's
// instructions are no longer used, so such a call can go nowhere instead.
static void add_body_line(Text *tagged, Span line, Span name) {
    for (const char *at = line.start; at + span_length(name) <= line.end; at++)
        if (!strncmp(at, name.start, span_length(name))) {
            text_format(tagged, "%.*sundef(", (int)(at - line.start), line.start);
            line.start = at + span_length(name);
            break;
        }
    text_format(tagged, "%.*s\n", (int)span_length(line), line.start);
}

// Copies the IR, and sets `scope` to the function's debug information, made up if it has none.
static void add_ir(Text *tagged, Span ir, const char *function, Text *scope) {
    Span name = {0};
    each_line (line, ir) {
        const char *word = line.start + strspn(line.start, " ");
        Span defined = string_starts_with(word, "define ") ? name_defined(word) : (Span){0};
        size_t quotes = defined.start && defined.start[1] == '"';
        bool is_it = defined.start && string_is(function, defined.start + 1 + quotes,
                                                span_length(defined) - 2 - 2 * quotes);
        const char *own = is_it ? find_unquoted(word, " !dbg !") : NULL;
        if (own)
            text_format(scope, "!%ld", strtol(own + strlen(" !dbg !"), NULL, 10));
        if (is_it && !own && line.end[-1] == '{') {
            text_format(tagged, "%.*s!dbg " SCOPE " {\n", (int)span_length(line) - 1, line.start);
            text_add(scope, SCOPE);
            name = defined;
        } else if (name.start) {
            add_body_line(tagged, line, name);
            name = *word == '}' ? (Span){0} : name;
        } else {
            text_format(tagged, "%.*s\n", (int)span_length(line), line.start);
        }
    }
    if (!strcmp(text_string(scope), SCOPE))
        text_format(tagged, "%s%s", made_up_metadata,
                    span_find(ir, "!\"Debug Info Version\"") ? "" : debug_version);
}

// The machine code

static void add_tagged(Text *tagged, Span line, const Instruction *instruction, const char *scope) {
    const char *end = find_unquoted(line.start, " :: ");
    end = end ? end : line.end - (line.end[-1] == '{' ? strlen(" {") : 0);
    bool has_operands = false;
    each_operand (operand, instruction)
        has_operands |= !operand_writes(operand) || operand->flags & IS_IMPLICIT;
    text_format(tagged, "%.*s%s debug-location !DILocation(line: %u, column: %d, scope: %s)%.*s\n",
                (int)(end - line.start), line.start, has_operands ? "," : "", instruction->id,
                TAG_COLUMN, scope, (int)(line.end - end), end);
}

static void add_code(Text *tagged, Span document, Function *function, const char *scope) {
    const char *body = span_find(document, "\nbody: |\n");
    Instruction *entry = function->first;
    each_line (line, document) {
        const char *word = line.start + strspn(line.start, " ");
        bool is_instruction = *scope && line.start > body && word - line.start >= 4 &&
                              *word != '}' && !string_starts_with(word, "successors:") &&
                              !string_starts_with(word, "liveins:");
        while (is_instruction && entry != function->end &&
               (entry->opcode == OP_NONE || entry->debug))
            entry = entry->next;
        if (is_instruction && entry != function->end) {
            add_tagged(tagged, line, entry, scope);
            entry = entry->next;
        } else {
            text_format(tagged, "%.*s\n", (int)span_length(line), line.start);
        }
    }
}

static bool read_tagged(AssemblyLines *lines, Arena *arena, const Module *module, const Text *mir,
                        const char *name, Finish finish, const Progress *progress, Error *error) {
    OWNED Text assembly = {0};
    if (!run_llc(&assembly, module, mir, finish, progress, error))
        return false;
    assembly_read(lines, arena, text_string(&assembly), name);
    vector_each (AssemblyLine, line, lines) {
        line->entry = line->column == TAG_COLUMN ? line->line : 0;
        line->line = 0;
    }
    return true;
}

// Merged tails

static bool lacks_tag(const AssemblyLine *line) {
    return !line->is_label && !line->entry;
}

// A shared tail is never in the first block, whose prologue has no tags either.
static bool may_have_merged_tails(const AssemblyLines *lines) {
    vector_each (const AssemblyLine, line, lines)
        if (lacks_tag(line) && line->block != lines->items[0].block)
            return true;
    return false;
}

// Where llc makes one line of several, it drops their tags. `apart` is the same code with nothing
// merged. A line takes the tag of a lost one with its text: of the one that comes next there too,
// or else of the first, provided that no other line could be what became of that.
static void tag_merged_tails(AssemblyLines *lines, const AssemblyLines *apart) {
    OWNED Bits shown = {0};
    OWNED Numbers places = {0}; // by entry: 1 + the index of its last line in `apart`
    OWNED NameTable lost = {0}, untagged = {0}; // by text: an entry; how many lines
    vector_each (const AssemblyLine, line, lines) {
        bits_add(&shown, line->entry);
        if (lacks_tag(line)) {
            uint32_t count = names_intern(&untagged, line->text, 0);
            names_set(&untagged, line->text, strlen(line->text), count + 1);
        }
    }
    vector_each (const AssemblyLine, line, apart) {
        if (line->is_label || !line->entry)
            continue;
        vector_extend(&places, line->entry + 1);
        places.items[line->entry] = (uint32_t)(line - apart->items) + 1;
        if (!bits_has(&shown, line->entry))
            names_intern(&lost, line->text, line->entry);
    }
    uint32_t next = 0; // in `apart`, after the last line; 0 if that is not known
    vector_each (AssemblyLine, line, lines) {
        if (line->is_label)
            continue;
        size_t length = strlen(line->text);
        uint32_t first = line->entry ? NAME_ABSENT : names_find(&lost, line->text, length);
        const AssemblyLine *twin = next && next < apart->count ? &apart->items[next] : NULL;
        if (first != NAME_ABSENT && twin && twin->entry && !bits_has(&shown, twin->entry) &&
            !strcmp(twin->text, line->text))
            line->entry = twin->entry;
        else if (first != NAME_ABSENT && names_find(&untagged, line->text, length) == 1)
            line->entry = first;
        next = line->entry < places.count ? places.items[line->entry] : 0;
    }
}

bool assembly_finish_function(AssemblyLines *lines, Arena *arena, const Module *module,
                              Function *function, const Progress *progress, Error *error) {
    OWNED Text mir = {0}, plain = {0}, tagged = {0}, scope = {0};
    Module alone = *module;
    alone.options.function = function->name;
    module->write_mir(&mir, &alone, function, true);
    mir_strip_debug_info(&plain, text_string(&mir));
    Span whole = span_of(text_string(&plain));
    const char *document = span_find(whole, "\n...\n---\n");
    if (document) {
        add_ir(&tagged, (Span){whole.start, document + 1}, function->name, &scope);
        add_code(&tagged, (Span){document + 1, whole.end}, function, text_string(&scope));
    } else {
        // With no IR, llc would make up a function much like this.
        const char *start = span_find(whole, "---\n");
        text_format(&tagged,
                    "%.*s--- |\n  define void @\"%s\"() !dbg " SCOPE " {\n    unreachable\n  }\n"
                    "%s%s...\n",
                    (int)(start - whole.start), whole.start, function->name, made_up_metadata,
                    debug_version);
        add_code(&tagged, (Span){start, whole.end}, function, SCOPE);
    }
    if (!read_tagged(lines, arena, module, &tagged, function->name, FINISH_TAGGED, progress, error))
        return false;
    OWNED AssemblyLines apart = {0};
    if (may_have_merged_tails(lines) && !read_tagged(&apart, arena, module, &tagged, function->name,
                                                     FINISH_UNMERGED, progress, error))
        return false;
    tag_merged_tails(lines, &apart);
    return true;
}
