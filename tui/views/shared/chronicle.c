#include "tui/views/shared/chronicle.h"

VIEW_MEMORY(kept, Chronicle, &steps_view, chronicle_free(memory))

const Chronicle *scene_chronicle(const Scene *scene) {
    Chronicle *chronicle = kept(scene);
    if (!chronicle->trace)
        chronicle_build(chronicle, scene->trace);
    return chronicle;
}
