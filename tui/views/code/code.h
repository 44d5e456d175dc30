// The code view on paper, where it cannot be scrolled to see more registers.
#pragma once

#include "tui/views/pager.h"

// Like pager_each_page(), but the chart widens the page, up to `most` columns, to hold them all.
void code_each_page(const Scene *scene, int width, int most, PageTaker *take, void *context);
