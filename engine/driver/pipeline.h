// The table of passes with the rules for their order, and running some of them in order.
#pragma once

#include "engine/base/progress.h"
#include "engine/ir/pass.h"

// In pipeline order; NULL past the last.
const Pass *pass_at(uint32_t index);
const Pass *pass_named(const char *name);
// Of a list as --passes takes it; NULL if it allocates.
const Pass *last_pass_without_allocating(const char *list);

// Finds bad usage before any input is read.
bool pipeline_check_options(const PassOptions *options, Error *error);

// The options that a run on this function uses: these, with the gaps filled by its wishes.
PassOptions pipeline_options(const Function *function, const PassOptions *options);

// Runs the passes. A pass that cannot run makes a step of kind "refusal" that says why. If it was
// asked for by name, that is a failure; if not, the others go on and a line is added to `notices`.
// Any failure but cancellation or bad usage is also the last step, of kind "failure", so the
// steps up to it are worth showing. `progress` may be NULL.
bool pipeline_run(Function *function, const PassOptions *options, const Progress *progress,
                  Text *notices, Error *error);
