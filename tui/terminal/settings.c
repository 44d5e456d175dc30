#include "tui/terminal/settings.h"

#include "engine/base/file.h"
#include "tui/commands/commands.h"
#include "tui/session/keys.h"
#include "tui/session/user_files.h"
#include "tui/terminal/key_names.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t"

enum { LARGEST_SETTINGS = 1 << 16 };

typedef struct SettingsReader {
    Settings *settings;
    const char *path;
    char *text;        // a copy, which is cut into words as it is read
    char *word, *rest; // the last word taken, and what is left of its line
    const char *whole;
    Error *error;
} SettingsReader;

// Empty at the end of the line.
static const char *take_word(SettingsReader *reader) {
    reader->word = reader->rest + strspn(reader->rest, BLANKS);
    reader->rest = reader->word + strcspn(reader->word, BLANKS);
    if (*reader->rest)
        *reader->rest++ = '\0';
    return reader->word;
}

static Location at_word(const SettingsReader *reader) {
    return location_in(reader->path, reader->whole, (size_t)(reader->word - reader->text));
}

static bool take_end(SettingsReader *reader) {
    return !*take_word(reader) ||
           fail_at(reader->error, at_word(reader),
                   "expected the end of the line; a comment needs a line of its own");
}

static bool read_background(SettingsReader *reader) {
    static const char *const names[] = {[ON_ANY] = "any", [ON_DARK] = "dark", [ON_LIGHT] = "light"};
    const char *word = take_word(reader);
    for (uint32_t index = 0; index < COUNT_OF(names); index++)
        if (!strcmp(word, names[index])) {
            reader->settings->background = (Background)index;
            return take_end(reader);
        }
    return fail_at(reader->error, at_word(reader), "background takes dark, light or any");
}

static bool read_mouse(SettingsReader *reader) {
    const char *word = take_word(reader);
    reader->settings->no_mouse = !strcmp(word, "off");
    return reader->settings->no_mouse || !strcmp(word, "on")
               ? take_end(reader)
               : fail_at(reader->error, at_word(reader), "mouse takes on or off");
}

static bool take_key(SettingsReader *reader) {
    if (key_is_reserved(take_word(reader)))
        return fail_at(reader->error, at_word(reader),
                       "%s cannot be bound: the terminal keeps it, or sends it as another key",
                       reader->word);
    return key_exists(reader->word) ||
           fail_at(reader->error, at_word(reader),
                   "expected a key: an ASCII character, or a name such as space, escape, "
                   "page-down, f5, ^N for Ctrl-N, or alt-n");
}

// Adds it in full and with single spaces, so that it can be compared with the usual bindings.
static bool take_command(SettingsReader *reader, Text *line) {
    const char *name = take_word(reader);
    name += *name == ':';
    if (!*name)
        return fail_at(reader->error, at_word(reader), "expected a command, as in `bind J step 5`");
    Error cause;
    const Command *command = command_named(name, strlen(name), &cause);
    if (!command)
        return fail_at(reader->error, at_word(reader), "%s", cause.message);
    char *argument = reader->rest + strspn(reader->rest, BLANKS);
    int length = (int)strlen(argument);
    while (length && strchr(BLANKS, argument[length - 1]))
        length--;
    text_format(line, "%s%s%.*s", command->name, length ? " " : "", length, argument);
    return command_accepts(command, length, &cause) ||
           fail_at(reader->error, at_word(reader), "%s", cause.message);
}

static bool read_bind(SettingsReader *reader) {
    if (!take_key(reader))
        return false;
    const char *key = reader->word;
    OWNED Text command = {0};
    bool read = take_command(reader, &command);
    if (read)
        keys_bind(key, command.bytes);
    return read;
}

static bool read_unbind(SettingsReader *reader) {
    if (!take_key(reader))
        return false;
    keys_bind(reader->word, NULL);
    return take_end(reader);
}

static bool read_line(SettingsReader *reader) {
    static const struct {
        const char *name;
        bool (*read)(SettingsReader *reader);
    } kinds[] = {{"background", read_background},
                 {"mouse", read_mouse},
                 {"bind", read_bind},
                 {"unbind", read_unbind}};
    const char *name = take_word(reader);
    for (uint32_t index = 0; index < COUNT_OF(kinds); index++)
        if (!strcmp(name, kinds[index].name))
            return kinds[index].read(reader);
    return !*name || *name == '#' ||
           fail_at(reader->error, at_word(reader),
                   "there is no setting '%s'; the settings are background, mouse, bind and unbind",
                   name);
}

static bool read_lines(Settings *settings, const char *path, const char *whole, Error *error) {
    OWNED char *copy = memory_string(whole);
    SettingsReader reader = {settings, path, copy, .whole = whole, .error = error};
    bool read = true;
    char *later;
    for (char *line = strtok_r(reader.text, "\n", &later); read && line;
         line = strtok_r(NULL, "\n", &later)) {
        reader.rest = line;
        read = read_line(&reader);
    }
    if (!read)
        error_quote(error, whole);
    return read;
}

// With the prompt, every command is within reach, `quit` too.
static bool check_prompt(const char *path, Error *error) {
    OWNED Text key = {0};
    bool bound = keys_add_in_place_of(&key, ":");
    return bound || fail_at(error, (Location){.file = path},
                            "no key is left to open the prompt; add `bind KEY prompt`");
}

bool settings_read(Settings *settings, Error *error) {
    *settings = (Settings){0};
    OWNED Text path = user_settings_path("settings"), text = {0};
    // That includes a home that cannot be entered, as after `su`.
    bool absent = !path.length || access(path.bytes, F_OK) != 0;
    return absent || (file_read(path.bytes, &text, error) &&
                      (text.length <= LARGEST_SETTINGS ||
                       fail_at(error, (Location){.file = path.bytes},
                               "it is larger than the limit of %d kB", LARGEST_SETTINGS >> 10)) &&
                      text_normalise(&text, path.bytes, error) &&
                      read_lines(settings, path.bytes, text_string(&text), error) &&
                      check_prompt(path.bytes, error));
}
