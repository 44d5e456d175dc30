#include "tui/terminal/prompt.h"

#include "tui/commands/commands.h"
#include "tui/session/input.h"
#include "tui/session/user_files.h"
#include "tui/views/frame/frame.h"

#define _FUNCTION_DEF // NOLINT: leaves out an old type of readline's that is also named Function
#include <errno.h>
#include <readline/history.h>
#include <readline/readline.h>
#include <string.h>

#define PASTE_START "\033[200~"

enum { HISTORY_LENGTH = 1000, LONGEST_LINE = 4096, MOST_COMPLETIONS_SHOWN = 60, ABORT = 'G' & 31 };

static struct {
    Session *session;
    bool open;
    bool escaped;        // the last key was Esc
    const char *pending; // the rest of the key being fed
    Text entered, completions, history_path;
    Strings words; // what may complete the word at hand
    uint32_t next_word;
    Arena made_words;
    VECTOR(char *) past_lines; // the history as it was when the prompt opened
} prompt;

// Keys

// readline may ask for more than the key holds; then it is told to give up what it was doing.
static int next_byte(FILE *unused) {
    (void)unused;
    return *prompt.pending ? (unsigned char)*prompt.pending++ : ABORT;
}

static int has_pending_byte(void) {
    return *prompt.pending != '\0';
}

static void do_nothing(void) {
}

static int ignore_key(int count, int key) {
    (void)count, (void)key;
    return 0;
}

static void prepare_nothing(int meta) {
    (void)meta;
}

// Each line is added to the file as it is entered, so that two sessions lose none.
static void remember(const char *line) {
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!*line || (last && !strcmp(last->line, line)))
        return;
    add_history(line);
    char *path = prompt.history_path.bytes;
    user_make_folders(path);
    if (path && append_history(1, path) == ENOENT)
        write_history(path);
}

// readline 8.2 can leave one undo list with two lines and free it twice, so the history's lines are
// left none. Whether another line has the list cannot be told, so its few bytes are let go.
static void detach_undo_lists(void) {
    for (int index = 0; index < history_length; index++)
        history_list()[index]->data = NULL;
}

// Takes back the edits that readline has kept in the history's lines.
static void restore_history(void) {
    detach_undo_lists();
    // From the end, since reading ~/.inputrc again may have dropped the oldest.
    for (int index = history_length; prompt.past_lines.count;) {
        char *line = vector_pop(&prompt.past_lines);
        if (index) {
            HIST_ENTRY *entry = history_list()[--index];
            free(entry->line);
            entry->line = line;
        } else {
            free(line);
        }
    }
    vector_free(&prompt.past_lines);
}

static void stop_reading(void) {
    rl_callback_handler_remove();
    restore_history();
    prompt.open = prompt.escaped = false;
    text_truncate(&prompt.completions, 0);
}

static void accept_line(char *line) {
    text_add(&prompt.entered, line ? line : "");
    free(line);
    stop_reading();
    if (prompt.session->prompt.kind == ':')
        remember(prompt.entered.bytes);
}

// Completion

static char *next_completion(const char *start, int state) {
    if (!state)
        prompt.next_word = 0;
    while (prompt.next_word < prompt.words.count) {
        const char *word = prompt.words.items[prompt.next_word++];
        if (string_starts_with(word, start))
            return memory_string(word);
    }
    return NULL;
}

static void offer_samples(void) {
    for (uint32_t index = 0; sample_at(index); index++) {
        Text name = sample_name(index);
        vector_push(&prompt.words, text_keep(&name, &prompt.made_words));
    }
}

static bool complete_rest(const Command *command, const char *line, int start) {
    if (!command || !command->complete_rest ||
        !has_what_it_needs(&prompt.session->scene, command->needs))
        return false;
    OWNED Text typed = {0};
    line += strcspn(line, " ");
    text_add_bytes(&typed, line, (size_t)MAXIMUM(rl_line_buffer + start - line, 0));
    return command->complete_rest(&prompt.session->scene, text_string(&typed), &prompt.words);
}

static char **complete(const char *word, int start, int end) {
    (void)end;
    const char *line = rl_line_buffer + strspn(rl_line_buffer, " ");
    Error error;
    rl_attempted_completion_over = true;
    prompt.words.count = 0;
    arena_free(&prompt.made_words);
    if (prompt.session->prompt.kind != ':')
        return NULL;
    bool first = rl_line_buffer + start <= line;
    const Command *command = first ? NULL : command_named(line, strcspn(line, " "), &error);
    for (uint32_t index = 0; first && command_at(index); index++)
        vector_push(&prompt.words, command_at(index)->name);
    if (complete_rest(command, line, start))
        return rl_completion_matches(word, next_completion);
    if (command && command->takes_file && string_starts_with(word, SAMPLE_PREFIX))
        offer_samples();
    else if (command && command->takes_file)
        return rl_completion_matches(word, rl_filename_completion_function);
    else if (command && command->complete &&
             has_what_it_needs(&prompt.session->scene, command->needs))
        command->complete(&prompt.session->scene, &prompt.words);
    if (command)
        add_literal_words(&prompt.words, command->arguments, &prompt.made_words);
    return rl_completion_matches(word, next_completion);
}

// The first match is what they all begin with.
static void keep_completions(char **matches, int count, int longest) {
    (void)longest;
    const char *slash = rl_filename_completion_desired ? strrchr(matches[0], '/') : NULL;
    for (int index = 1; index <= MINIMUM(count, MOST_COMPLETIONS_SHOWN); index++)
        text_format(&prompt.completions, "%s  ",
                    matches[index] + (slash ? slash + 1 - matches[0] : 0));
    if (count > MOST_COMPLETIONS_SHOWN)
        text_format(&prompt.completions, "and %d more", count - MOST_COMPLETIONS_SHOWN);
}

// The whole

static void read_saved_history(void) {
    prompt.history_path = user_state_path("history");
    using_history();
    stifle_history(HISTORY_LENGTH);
    if (prompt.history_path.bytes && !read_history(prompt.history_path.bytes) &&
        history_length == HISTORY_LENGTH)
        history_truncate_file(prompt.history_path.bytes, HISTORY_LENGTH);
}

void prompt_begin(Session *session) {
    prompt.session = session;
    prompt.pending = "";
    // The terminal, its signals and its size belong to ncurses.
    rl_readline_name = "passwalk";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_prep_term_function = prepare_nothing;
    rl_deprep_term_function = rl_redisplay_function = do_nothing;
    if (!rl_instream)
        rl_instream = rl_outstream = fopen("/dev/null", "r+e");
    rl_getc_function = next_byte;
    rl_input_available_hook = has_pending_byte;
    rl_attempted_completion_function = complete;
    rl_completion_display_matches_hook = keep_completions;
    rl_completer_word_break_characters = " ";
    rl_variable_bind("show-all-if-ambiguous", "on");
    rl_variable_bind("keyseq-timeout", "0");
    // Pastes are the terminal's work. readline would wait for the end of one for ever.
    rl_initialize();
    line_adopt_locale();
    rl_bind_keyseq_in_map(PASTE_START, ignore_key, emacs_standard_keymap);
    rl_bind_keyseq_in_map(PASTE_START, ignore_key, vi_insertion_keymap);
    read_saved_history();
}

void prompt_end(void) {
    prompt_close();
    clear_history();
    text_free(&prompt.entered);
    text_free(&prompt.completions);
    text_free(&prompt.history_path);
    vector_free(&prompt.words);
    arena_free(&prompt.made_words);
}

void prompt_open(void) {
    prompt_close();
    text_truncate(&prompt.entered, 0);
    for (int index = 0; index < history_length; index++)
        vector_push(&prompt.past_lines, memory_string(history_list()[index]->line));
    char kind = prompt.session->prompt.kind;
    rl_callback_handler_install(kind == PROMPT_ANSWER ? " your answer: "
                                : kind == ':'         ? ":"
                                                      : "/",
                                accept_line);
    // readline has gone back to the locale of the environment, which may not decode UTF-8.
    line_adopt_locale();
    // There it would also take the bytes of such a character for keys held with Alt.
    rl_variable_bind("convert-meta", "off");
    prompt.open = true;
    prompt_paste(text_string(&prompt.session->prompt.start));
    text_truncate(&prompt.session->prompt.start, 0);
}

// Leaves a history search, a count, or half a key or command.
static void abandon_command(void) {
    // These two set the prompt aside, and readline's clean-up does not take it back.
    if (RL_ISSTATE(RL_STATE_NUMERICARG | RL_STATE_NSEARCH))
        rl_restore_prompt();
    rl_callback_sigcleanup();
    rl_clear_message();
}

void prompt_close(void) {
    if (!prompt.open)
        return;
    abandon_command();
    // Otherwise the next line would take over this one's undo list.
    rl_end_of_history(1, 0);
    detach_undo_lists();
    rl_free_undo_list();
    stop_reading();
}

static void say_too_long(void) {
    session_say(prompt.session, "That is too long for the prompt, which takes %d bytes.",
                LONGEST_LINE);
}

bool prompt_feed(const char *bytes) {
    prompt.escaped = false;
    text_truncate(&prompt.completions, 0);
    for (prompt.pending = bytes; *prompt.pending && prompt.open;) {
        // readline 8.2 crashes if a sequence such as ^X p ends a search and proves to be unbound.
        if (RL_ISSTATE(RL_STATE_ISEARCH) &&
            rl_get_keymap()[(unsigned char)*prompt.pending].type == ISKMAP)
            abandon_command();
        rl_callback_read_char();
        detach_undo_lists();
    }
    prompt.pending = "";
    // A count repeats a key up to a million times.
    if (prompt.open && rl_end > LONGEST_LINE) {
        rl_delete_text(LONGEST_LINE, rl_end);
        rl_point = MINIMUM(rl_point, rl_end);
        say_too_long();
    }
    return !prompt.open;
}

// In vi mode it takes two to close the prompt, so that one typed from habit loses no text.
static bool wants_escape(void) {
    return !prompt.escaped &&
           (rl_get_keymap() == vi_insertion_keymap || rl_get_keymap() == vi_movement_keymap);
}

// Fed a lone Esc, readline would wait to see whether it starts an arrow key.
bool prompt_escape(void) {
    if (!wants_escape())
        return false;
    prompt.escaped = true;
    text_truncate(&prompt.completions, 0);
    abandon_command();
    if (rl_get_keymap() == vi_insertion_keymap)
        rl_vi_movement_mode(1, ESC);
    return true;
}

void prompt_paste(const char *text) {
    if (strlen(text) + (size_t)rl_end > LONGEST_LINE)
        say_too_long();
    else
        rl_insert_text(text);
}

const char *prompt_text(void) {
    return prompt.open ? rl_line_buffer : text_string(&prompt.entered);
}

// What the command takes and does, while its name alone is typed.
static void add_reminder(Line *line) {
    Error error;
    const char *text = rl_line_buffer;
    size_t length = strcspn(text, " ");
    const char *escape = wants_escape() ? "esc esc" : "esc";
    if (!*text && prompt.session->prompt.kind == PROMPT_ANSWER)
        line_format(line, FAINT, " enter skips · ↑/↓ scroll%s · %s leaves",
                    quiz_hides_intervals(&prompt.session->scene) ? "" : " · tab view", escape);
    else if (!*text)
        line_format(line, FAINT, " %s · %s cancels",
                    prompt.session->prompt.kind == ':' ? "tab lists the commands"
                                                       : "type to search",
                    escape);
    const Command *command = prompt.session->prompt.kind == ':' && text[length] && !text[length + 1]
                                 ? command_named(text, length, &error)
                                 : NULL;
    if (command)
        line_format(line, FAINT, " %s  %s", command->arguments ? command->arguments : "",
                    command->summary);
}

int prompt_draw(Area area) {
    if (prompt.completions.length)
        frame_draw_notice(area.grid, PLAIN, prompt.completions.bytes);
    Line line = {0};
    line_add(&line, ACCENT | BOLD, rl_display_prompt);
    line_add_bytes(&line, PLAIN, rl_line_buffer, (size_t)rl_point);
    int cursor = line_width(&line);
    line_add(&line, PLAIN, rl_line_buffer + rl_point);
    add_reminder(&line);
    int hidden = MAXIMUM(cursor + 3 - area.width, 0);
    hidden += hidden < line_width(&line) && !line.items[hidden].character;
    area_clear(area);
    area_line(area, -hidden, 0, &line);
    return MAXIMUM(cursor - hidden, 0);
}
