// Where the user's settings, history and recovery files are kept.
#pragma once

#include "engine/base/text.h"

// Empty if the user has no home.
Text user_settings_path(const char *name);
Text user_state_path(const char *name);
// Makes those that the file is to be in, for the user alone.
void user_make_folders(char *path);
