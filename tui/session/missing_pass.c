#include "tui/session/missing_pass.h"

// The passes before it that the run has or that the function needs, and then itself.
static void list_passes(Text *list, const Scene *scene, const Function *function,
                        const Pass *last) {
    PassOptions given = scene_run_options(scene), options = pipeline_options(function, &given);
    for (uint32_t index = 0; pass_at(index) != last; index++) {
        const Pass *pass = pass_at(index);
        if (trace_pass_named(scene->trace, pass->name) ||
            (pass->wanted && pass->wanted(function, &options)))
            text_format(list, "%s,", pass->name);
    }
    text_add(list, last->name);
}

bool advise_running(const Scene *scene, const char *name, Error *error) {
    const Pass *pass = pass_named(name);
    Module *module = scene_run_module(scene);
    Error unused = {0};
    uint32_t index;
    if (!pass || !module || scene->trace->heading.observed ||
        !module_find_function(module, scene->trace->heading.function, &index, &unused))
        return false;
    Function *function = module_read_function(module, index, &unused);
    if (!function)
        return false;
    OWNED Text list = {0};
    list_passes(&list, scene, function, pass);
    bool stops = scene_run_options(scene).stop_after;
    fail_usage(error, "%s did not run; to run it, `try passes %s%s`, or start with --passes %s",
               name, list.bytes, stops ? " stop-after default" : "", list.bytes);
    function_free(function);
    return true;
}
