// A page of questions on what the passes work out, and its key: see solution/worksheet.c.
#pragma once

#include "tui/export/export.h"

// They are no views of the screen, but are chosen as if they were. The name may be NULL.
bool is_sheet(const char *view);
// Stands in for request_check().
bool sheet_check(const Exporter *exporter, const ExportChoices *choices, Error *error);
bool write_sheet(Scene *scene, const Request *request, FILE *file, Error *error);
