// The user's own files: the settings, which only the interface reads, and the place for state.
#pragma once

#include "engine/base/error.h"
#include "tui/draw/colours.h"

// Zeroed settings are the defaults.
typedef struct Settings {
    Background background;
    bool no_mouse;
} Settings;

// Binds the keys too. It is no error if there is no file.
bool settings_read(Settings *settings, Error *error);

// Empty if the user has no home.
Text settings_state_path(const char *name);
// Makes those that the file is to be in, for the user alone.
void settings_make_folders(char *path);
