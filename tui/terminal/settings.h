// The user's settings, which only the interface reads.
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
