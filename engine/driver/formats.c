#include "engine/driver/formats.h"

#include "engine/driver/project.h"
#include "engine/driver/recognise.h"
#include "engine/formats/jit/jit.h"
#include "engine/formats/mir/fragment.h"
#include "engine/formats/problems/problems.h"
#include "engine/formats/textbook/textbook.h"
#include "engine/llvm/compiled.h"
#include "engine/llvm/log/log.h"

#include <string.h>
#include <strings.h>

#define TEACHING(own_name, endings, signs, reader)                                                 \
    {                                                                                              \
        .name = (own_name), .extensions = (endings), .kept_as = (own_name), .content = (signs),    \
        .open = (reader), .teaching = true                                                         \
    }

static const Format formats[] = {
    {.name = "mir",
     .extensions = ".mir ",
     .kept_as = "mir",
     .content = HOLDS_MIR,
     .open = mir_open},
    {.name = "fragment",
     .extensions = "",
     .kept_as = "fragment",
     .content = HOLDS_FRAGMENT,
     .open = fragment_open},
    {.name = "c",
     .extensions = ".c .i ",
     .kept_as = "mir",
     .content = HOLDS_C,
     .takes_flags = true,
     .open = compiled_open_c},
    {.name = "cpp",
     .extensions = ".cpp .cc .cxx .c++ .ii ",
     .kept_as = "mir",
     .content = HOLDS_CXX,
     .takes_flags = true,
     .open = compiled_open_cxx},
    {.name = "rs",
     .extensions = ".rs ",
     .kept_as = "mir",
     .takes_flags = true,
     .open = compiled_open_rust},
    {.name = "project", .extensions = DATABASE_NAME " ", .takes_flags = true, .open = project_open},
    {.name = "ll",
     .extensions = ".ll ",
     .kept_as = "mir",
     .content = HOLDS_IR,
     .open = compiled_open_ir},
    {.name = "bc",
     .extensions = ".bc ",
     .kept_as = "mir",
     .open = compiled_open_ir,
     .binary = true},
    {.name = "log",
     .extensions = ".log ",
     .content = HOLDS_LOG,
     .open = log_open,
     .streamed = true},
    TEACHING("tac", ".tac ", HOLDS_TAC, tac_open),
    TEACHING("iloc", ".iloc ", HOLDS_ILOC, iloc_open),
    TEACHING("x86", ".x86 .s ", HOLDS_X86, x86_open),
    TEACHING("bril", ".bril ", HOLDS_BRIL, bril_open),
    TEACHING("json", ".json ", HOLDS_JSON, bril_open_json),
    TEACHING("graph", ".graph ", 0, graph_open),
    TEACHING("intervals", ".intervals ", 0, intervals_open),
    TEACHING("dimacs", ".col .dimacs ", 0, dimacs_open),
    TEACHING("dot", ".dot .gv ", 0, dot_open),
    {.name = "jit", .extensions = "", .kept_as = "jit", .open = jit_open},
};

const Format *format_at(uint32_t index) {
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}

const Format *format_by_extension(const char *name, size_t length) {
    array_each (const Format, format, formats)
        for (const char *at = format->extensions; *at; at = strchr(at, ' ') + 1) {
            size_t size = strcspn(at, " ");
            if (size <= length && !strncasecmp(at, name + length - size, size))
                return format;
        }
    return NULL;
}

const Format *format_named(const char *name) {
    array_each (const Format, format, formats)
        if (!strcasecmp(name, format->name))
            return format;
    return NULL;
}

const Format *format_told(const char *name, const InputOptions *options) {
    return options->format ? format_named(options->format)
                           : format_by_extension(name, strlen(name));
}

bool format_may_be_log(const char *name, const InputOptions *options) {
    const Format *format = format_told(name, options);
    return options->llvm || !format || format->open == log_open;
}

bool format_takes_flags(const char *name, const InputOptions *options) {
    const Format *format = format_told(name, options);
    return !format || format->takes_flags;
}

bool format_is_project(const char *name, const InputOptions *options) {
    return format_told(name, options) == format_named("project");
}

bool format_is_for_clang(const char *name) {
    const Format *format = format_by_extension(name, strlen(name));
    return format && (format->open == compiled_open_c || format->open == compiled_open_cxx);
}
