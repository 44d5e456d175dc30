#include "tui/views/shared/links.h"

void add_step_link(Line *line, const Scene *scene, uint32_t step) {
    bool current = !scene->batch && step == scene->snapshot->step;
    OWNED Text number = {0};
    text_add_number(&number, step);
    line_add_link(line, current ? PILL | BOLD : ACCENT | UNDERLINED, number.bytes,
                  (Link){.command = "follow"});
}
