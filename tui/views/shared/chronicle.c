#include "tui/views/shared/chronicle.h"

static void free_chronicle(void *memory) {
    chronicle_free(memory);
    free(memory);
}

const Chronicle *scene_chronicle(const Scene *scene) {
    Chronicle *chronicle = view_memory(scene, &steps_view, sizeof *chronicle, free_chronicle);
    if (!chronicle->trace)
        chronicle_build(chronicle, scene->trace);
    return chronicle;
}
