#include "engine/llvm/project/commands.h"

#include "engine/base/file.h"
#include "engine/formats/json.h"

#include <sys/stat.h>

enum { DEEPEST_DATABASE = 8 };

const char *database_path(Arena *arena, const char *place) {
    struct stat status;
    if (!stat(place, &status) && !S_ISDIR(status.st_mode))
        return place;
    bool has_slash = !*place || place[strlen(place) - 1] == '/';
    return arena_format(arena, "%s%s" DATABASE_NAME, place, has_slash ? "" : "/");
}

const char *path_from(Arena *arena, const char *directory, const char *path) {
    return *path == '/' ? path : arena_format(arena, "%s/%s", directory, path);
}

// One that leads nowhere is left as it is.
static const char *real_path(Arena *arena, const char *path) {
    OWNED char *real = realpath(path, NULL);
    return real ? arena_string(arena, real, strlen(real)) : path;
}

void split_command(CommandWords *words, Arena *arena, const char *line) {
    while (*(line += strspn(line, " \t\r\n"))) {
        Text word = {0};
        for (char quote = 0; *line && (quote || !strchr(" \t\r\n", *line)); line++) {
            bool escapes =
                *line == '\\' && line[1] && (!quote || (quote == '"' && strchr("\"\\$`", line[1])));
            if (quote ? *line == quote : *line == '"' || *line == '\'')
                quote = (char)(quote ? 0 : *line);
            else
                text_add_character(&word, escapes ? *++line : *line);
        }
        vector_push_in(arena, words, text_keep(&word, arena));
    }
}

typedef struct DatabaseReader {
    JsonReader json;
    Arena *arena;
    const char *folder; // that relative directories start from
} DatabaseReader;

// NULL if it is no string.
static const char *string_of(const DatabaseReader *reader, const yaml_node_t *node) {
    const char *text = json_scalar(node);
    return json_is_string(node) && strlen(text) == node->data.scalar.length
               ? arena_string(reader->arena, text, strlen(text))
               : NULL;
}

static bool read_words(DatabaseReader *reader, const yaml_node_t *entry, CommandWords *words) {
    const yaml_node_t *list = json_member(&reader->json, entry, "arguments");
    const char *line = string_of(reader, json_member(&reader->json, entry, "command"));
    if (!list && line)
        split_command(words, reader->arena, line);
    each_json (node, &reader->json, list) {
        vector_push_in(reader->arena, words, string_of(reader, node));
        if (!vector_last(words))
            return json_reject(&reader->json, node, "expected an argument in quotes");
    }
    return words->count || json_reject(&reader->json, entry,
                                       "expected a \"command\" or a list of \"arguments\" here");
}

static bool read_entry(DatabaseReader *reader, const yaml_node_t *entry, CompileCommand *command) {
    Arena *arena = reader->arena;
    const char *directory = string_of(reader, json_member(&reader->json, entry, "directory"));
    const char *file = string_of(reader, json_member(&reader->json, entry, "file"));
    if (!directory || !file || !*file)
        return json_reject(&reader->json, entry,
                           "expected an object with the strings \"directory\" and \"file\"");
    directory = real_path(arena, path_from(arena, reader->folder, directory));
    *command = (CompileCommand){.directory = directory,
                                .path = real_path(arena, path_from(arena, directory, file)),
                                .file = file};
    if (!read_words(reader, entry, &command->words))
        return false;
    // Its spelling is what __FILE__ gives.
    const char *name = strrchr(command->path, '/') + 1;
    each_item (const char *, word, &command->words)
        if (*word != '-' && strstr(word, name) && strcmp(word, file) != 0 &&
            !strcmp(real_path(arena, path_from(arena, directory, word)), command->path))
            command->file = word;
    return true;
}

bool commands_parse(CompileCommands *commands, Arena *arena, const char *file, const char *text,
                    Error *error) {
    const char *slash = strrchr(file, '/');
    DatabaseReader reader = {
        .json = {file, "compilation database", .error = error},
        .arena = arena,
        .folder =
            real_path(arena, slash ? arena_string(arena, file, (size_t)(slash + 1 - file)) : ".")};
    const yaml_node_t *root = json_open(&reader.json, text, DEEPEST_DATABASE);
    if (root && root->type != YAML_SEQUENCE_NODE)
        json_reject(&reader.json, root, "expected a list with an entry for each file");
    each_json (entry, &reader.json, root) {
        CompileCommand command;
        if (read_entry(&reader, entry, &command))
            vector_push_in(arena, commands, command);
    }
    return json_close(&reader.json);
}

const CompileCommand *command_for(const CompileCommands *commands, const char *path) {
    OWNED char *real = realpath(path, NULL);
    vector_each (const CompileCommand, command, commands)
        if (!strcmp(command->path, real ? real : path))
            return command;
    return NULL;
}

static bool commands_read(CompileCommands *commands, Arena *arena, const char *file, Error *error) {
    OWNED Text text = {0};
    return file_read(file, &text, error) && text_normalise(&text, file, error) &&
           commands_parse(commands, arena, file, text_string(&text), error);
}

bool complete_project_path(Arena *arena, const char *place, const char **path, Error *error) {
    CompileCommands commands = {0};
    if (!commands_read(&commands, arena, database_path(arena, place), error))
        return false;
    const char *found = NULL, *ending = arena_format(arena, "/%s", *path);
    vector_each (const CompileCommand, command, &commands) {
        size_t length = strlen(command->path);
        if (length < strlen(ending) || strcmp(command->path + length - strlen(ending), ending) != 0)
            continue;
        if (found && strcmp(found, command->path) != 0)
            return fail(error, "%s could be %s or %s", *path, found, command->path);
        found = command->path;
    }
    *path = found ? found : *path;
    return true;
}

const CompileCommand *command_look_up(Arena *arena, const char *place, const char *path,
                                      Error *error) {
    const char *file = database_path(arena, place);
    CompileCommands commands = {0};
    if (!commands_read(&commands, arena, file, error))
        return NULL;
    const CompileCommand *command = command_for(&commands, path);
    if (!command)
        fail(error, "%s has no command for %s; leave out -p, and give its flags after --", file,
             path);
    return command;
}
