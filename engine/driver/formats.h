// The table of formats, and opening a file as the one that its name or its content tells.
#pragma once

#include "engine/formats/module.h"

// NULL past the last.
const Format *format_at(uint32_t index);

// These give NULL if there is none.
const Format *format_named(const char *name);
// By the extension that ends the first `length` bytes of the name.
const Format *format_by_extension(const char *name, size_t length);
// By the options, or else by the name.
const Format *format_told(const char *name, const InputOptions *options);

// Whether the file's passes will be LLVM's own, or may be, since only its content will tell.
bool format_may_be_log(const char *name, const InputOptions *options);
// Whether it is source for clang or rustc, or a project, or may be.
bool format_takes_flags(const char *name, const InputOptions *options);
bool format_is_project(const char *name, const InputOptions *options);
// Whether its extension is that of C or C++.
bool format_is_for_clang(const char *name);

// open.c

// A path of "-" reads standard input. Both return NULL on failure. Only the first looks at the
// content for the format, or for code within a report.
Module *module_open(const char *path, const InputOptions *options, const Progress *progress,
                    Error *error);
Module *module_open_text(const char *name, const char *text, size_t length,
                         const InputOptions *options, const Progress *progress, Error *error);
