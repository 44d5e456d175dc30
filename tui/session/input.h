// Opens what the user names: a file, or a sample built into the program.
#pragma once

#include "engine/base/embedded.h"
#include "engine/formats/module.h"

#define SAMPLE_PREFIX "sample:"

// In the order of their files; NULL past the last.
const EmbeddedFile *sample_at(uint32_t index);
// As input_open() takes it: "sample:gcd" for samples/20-gcd.mir.
Text sample_name(uint32_t index);

// The lessons are the first samples, and count from 1.
uint32_t lesson_count(void);
// Of a name as input_open() takes it; 0 if that is NULL or no lesson.
uint32_t lesson_number(const char *name);
// Of a file as a trace names it, which outlasts saving.
bool is_lesson_path(const char *path);

Module *input_open(const char *name, const InputOptions *options, const Progress *progress,
                   Error *error);
