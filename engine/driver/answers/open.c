// Opening an answer, which may be code or written claims.
#include "engine/base/file.h"
#include "engine/driver/answers/answer.h"
#include "engine/driver/formats.h"
#include "engine/formats/problems/problems.h"
#include "engine/llvm/log/log.h"

#include <sys/stat.h>

enum { LARGEST_ANSWER_MB = 16 };

static Module *open_again(const Module *module, InputOptions options, Error *error) {
    options.format = module->format->kept_as;
    return module_open_text(module->file, text_string(&module->text), module->text.length, &options,
                            NULL, error);
}

static bool is_code(const Module *module, Error *error) {
    return module->read_function != log_read_function ||
           fail_usage(error,
                      "--check compares two files of code, and %s is a log; the passes of a "
                      "log are judged as it opens",
                      module->file);
}

// Textbook code is first read for the machine that it asks for, in case the problem names none.
static bool open_textbook(AllocatedAnswer *answer, Module *alone, Error *error) {
    bool opened = alone && is_code(alone, error) &&
                  ((alone->format->teaching && module_has_code(alone)) ||
                   fail_at(error, (Location){.file = alone->file},
                           "this is no .tac or Bril, so it cannot be an allocation of %s",
                           answer->problem->file));
    if (opened && answer->problem->any_register_count) {
        InputOptions options = answer->problem->options;
        options.register_count = MAXIMUM(teaching_register_count(alone->target),
                                         teaching_register_count(answer->problem->target));
        answer->problem = open_again(answer->problem, options, error);
        opened = answer->resized = answer->problem;
    }
    if (opened)
        answer->code = open_again(alone, (InputOptions){.machine = answer->problem->target}, error);
    if (answer->code)
        settle_frame_slots(answer->code->source, answer->problem->source);
    module_free(alone);
    return answer->code;
}

// What came from a pipe or a worksheet cannot be read again, and is taken to be in the problem's
// language.
static Module *open_alone(const Module *problem, const char *path, const Text *text, bool in_sheet,
                          InputOptions options, Error *error) {
    struct stat status;
    if (!in_sheet && !stat(path, &status) && S_ISREG(status.st_mode))
        return module_open(path, &options, NULL, error);
    options.format = problem->format->kept_as;
    return module_open_text(path, text_string(text), text->length, &options, NULL, error);
}

// The answer is written if its lines are claims, whatever the file is called.
static bool open_written_or_textbook(AllocatedAnswer *answer, const char *path, Error *error) {
    OWNED Text text = {0};
    if (!file_read(path, &text, error) || !text_normalise(&text, path, error))
        return false;
    if (text.length > LARGEST_ANSWER_MB << 20)
        return fail_at(error, (Location){.file = path}, "it is larger than the limit of %d MB",
                       LARGEST_ANSWER_MB);
    bool in_sheet = answer->in_sheet = keep_answer_blocks(&text);
    Module *written = answer->code = memory_allocate(1, sizeof *written);
    written->file = arena_format(&written->arena, "%s", path);
    text_add(&written->text, text_string(&text));
    bool likely;
    if (claims_read(written, &likely, error))
        return (answer->written = written->functions.count) ||
               fail_at(error, (Location){.file = path}, "there is no answer in it");
    error_quote(error, text_string(&written->text));
    if (!module_has_code(answer->problem) || (likely && !rewriting_asked(answer->problem)))
        return false;
    module_free(written);
    answer->code = NULL;
    Error as_code = {0};
    Module *alone = open_alone(answer->problem, path, &text, in_sheet, (InputOptions){0}, &as_code);
    // Its own directives may be all that is wrong, and the problem's machine overrides them.
    if (!alone)
        alone = open_alone(answer->problem, path, &text, in_sheet,
                           (InputOptions){.machine = answer->problem->target}, &as_code);
    // Where nothing says that it is code, the fault in its claims stands.
    if (!alone && !as_code.usage)
        *error = as_code;
    return alone && open_textbook(answer, alone, error);
}

bool answer_open(AllocatedAnswer *answer, Module *problem, const char *path,
                 const Progress *progress, Error *error) {
    *answer = (AllocatedAnswer){.problem = problem};
    InputOptions options = {.machine = problem->target,
                            .lanes = problem->options.lanes,
                            .clang = problem->options.clang,
                            .llc = problem->options.llc};
    bool opened = is_code(problem, error) &&
                  (problem->format->teaching
                       ? open_written_or_textbook(answer, path, error)
                       : (answer->code = module_open(path, &options, progress, error)) &&
                             is_code(answer->code, error));
    if (!opened)
        answer_free(answer);
    return opened;
}

void answer_free(AllocatedAnswer *answer) {
    module_free(answer->code);
    if (answer->resized)
        module_free(answer->problem);
    *answer = (AllocatedAnswer){0};
}
