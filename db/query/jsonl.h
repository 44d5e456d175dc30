// The .jsonl export, which docs/reference/exports.md describes.
#pragma once

#include "db/snapshot/trace.h"
#include "engine/base/progress.h"

#include <stdio.h>

bool jsonl_write(Trace *trace, uint32_t from, uint32_t to, FILE *file, const Progress *progress,
                 Error *error);
