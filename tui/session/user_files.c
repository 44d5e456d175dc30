#include "tui/session/user_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// The XDG rules: a variable that is empty or relative counts as unset.
static Text path_of(const char *variable, const char *usual, const char *name) {
    const char *folder = getenv(variable), *home = getenv("HOME");
    Text path = {0};
    if (folder && *folder == '/')
        text_format(&path, "%s/passwalk/%s", folder, name);
    else if (home && *home)
        text_format(&path, "%s/%s/passwalk/%s", home, usual, name);
    return path;
}

Text user_settings_path(const char *name) {
    return path_of("XDG_CONFIG_HOME", ".config", name);
}

Text user_state_path(const char *name) {
    return path_of("XDG_STATE_HOME", ".local/state", name);
}

void user_make_folders(char *path) {
    for (char *slash = path; slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}
