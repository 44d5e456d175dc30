// The interference graph and the flow graph, step by step, as SVG that the page has only to show.
#pragma once

#include "tui/export/export.h"

bool html_write_pictures(Scene *scene, const Request *request, FILE *file, Error *error);
