// What a file asks for in its opening comment, where the command line does not say:
//
//     # .lanes on
//     # .passes copy-source,check
#include "engine/formats/mir/mir.h"

#include <string.h>

// What follows the directive's name on this line; NULL if it is some other line.
static const char *argument_of(Function *function, const char *line, const char *name) {
    line += 1 + strspn(line + 1, " \t");
    if (!string_starts_with(line, name) || strcspn(line, " \t\n") != strlen(name))
        return NULL;
    line += strlen(name);
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\n");
    while (length && strchr(" \t", line[length - 1]))
        length--;
    return arena_string(&function->arena, line, length);
}

bool mir_apply_directives(const Module *module, Function *function, Error *error) {
    Location at = {module->file, 1, 1};
    for (const char *line = text_string(&module->text); *line == '#' || *line == '\n'; at.line++) {
        const char *lanes = *line == '#' ? argument_of(function, line, ".lanes") : NULL;
        const char *passes = *line == '#' ? argument_of(function, line, ".passes") : NULL;
        if (lanes && strcmp(lanes, "on") != 0 && strcmp(lanes, "off") != 0)
            return fail_at(error, at, ".lanes takes on or off");
        Error usage = {0};
        if (passes && !module->check_options(&(PassOptions){.passes = passes}, &usage))
            return fail_at(error, at, "%s", usage.message);
        if (lanes && module->options.lanes == LANES_AS_TARGET)
            function->tracks_lanes = !strcmp(lanes, "on");
        if (passes)
            function->wishes.passes = passes;
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return true;
}
