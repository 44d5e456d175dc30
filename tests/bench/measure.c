// Times one job, in CPU seconds, and prints the figures as JSON.
//
//     measure passes FILE ALLOCATOR           the passes alone, on every function
//     measure record FILE ALLOCATOR           recording the first function
//     measure travel FILE ALLOCATOR           the same, then steps and jumps with their redraws
//     measure command PROGRAM ARGUMENT...     another program, with all that it runs
#include "engine/driver/formats.h"
#include "tui/commands/commands.h"
#include "tui/views/frame/frame.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WIDTH = 160, HEIGHT = 48, STRETCHES = 40, STRETCH_LENGTH = 25, JUMPS = 100 };

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double now(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

// Not getrusage()'s, which is never less than that of the program that started this one.
static double peak_memory(void) {
    FILE *status = fopen("/proc/self/status", "r");
    double kilobytes = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (string_starts_with(line, "VmHWM:"))
            kilobytes = strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        (void)fclose(status);
    return kilobytes * 1024;
}

// Reading is left out, as it is of LLVM's times.
static bool measure_passes(const Options *options, Error *error) {
    Module *module = module_open(options->file, &options->input, NULL, error);
    bool done = module;
    double total = 0;
    for (uint32_t index = 0; done && index < module->functions.count; index++) {
        Function *function = module_read_function(module, index, error);
        double start = now();
        done = function && pipeline_run(function, &options->passes, NULL, NULL, error);
        total += now() - start;
        function_free(function);
    }
    if (done)
        printf("{\"seconds\": %g}\n", total);
    module_free(module);
    return done;
}

static uint64_t pragma(Trace *trace, const char *sql) {
    uint32_t number = 0;
    for (Query query = database_query(trace->database, sql, 0, 0); query_number(&query, &number);)
        continue;
    return number;
}

// The mean over stretches of steps that are spread evenly through the trace.
static double measure_step(Session *session, Grid *grid) {
    uint64_t last = session->scene.trace->heading.last_step;
    double total = 0;
    for (uint32_t stretch = 0; stretch < STRETCHES; stretch++) {
        uint32_t first = (uint32_t)(last * stretch / STRETCHES);
        session_go(session, first);
        frame_draw(&session->scene, &session->prompt, grid, WIDTH, HEIGHT);
        double start = now();
        for (uint32_t step = first + 1; step <= first + STRETCH_LENGTH; step++) {
            session_go(session, (uint32_t)MINIMUM(step, last));
            frame_draw(&session->scene, &session->prompt, grid, WIDTH, HEIGHT);
        }
        total += now() - start;
    }
    return total / (STRETCHES * STRETCH_LENGTH);
}

// From end to end and back, then to scattered steps.
static void measure_jumps(Session *session, Grid *grid) {
    uint64_t last = session->scene.trace->heading.last_step;
    double total = 0, worst = 0;
    for (uint64_t jump = 0; jump < JUMPS; jump++) {
        double start = now();
        session_go(session, (uint32_t)(jump < 3 ? jump % 2 * last : jump * jump * 7919 % last));
        frame_draw(&session->scene, &session->prompt, grid, WIDTH, HEIGHT);
        double seconds = now() - start;
        total += seconds;
        worst = MAXIMUM(worst, seconds);
    }
    printf(", \"mean_jump\": %g, \"worst_jump\": %g", total / JUMPS, worst);
}

static bool measure_recording(const Options *options, bool travel, Error *error) {
    Session session;
    session_begin(&session, &catalogue, options, NULL);
    double start = now();
    bool done = session_open_file(&session, options->file, NULL, error) &&
                (!*session.scene.trace->heading.failure ||
                 fail(error, "%s", session.scene.trace->heading.failure));
    if (done) {
        double seconds = now() - start;
        uint64_t size = pragma(session.scene.trace, "PRAGMA page_count") *
                        pragma(session.scene.trace, "PRAGMA page_size");
        printf("{\"seconds\": %g, \"memory\": %g, \"size\": %g, \"steps\": %u", seconds,
               peak_memory(), (double)size, session.scene.trace->heading.last_step);
        Grid grid = {0};
        if (travel) {
            printf(", \"step\": %g", measure_step(&session, &grid));
            measure_jumps(&session, &grid);
        }
        puts("}");
        grid_free(&grid);
    }
    session_end(&session);
    return done;
}

// What it prints goes to a file, as a user would have it. It is started from here because a child's
// peak memory is never less than its parent's, and Python's is large.
static bool measure_command(char **command) {
    FILE *output = tmpfile();
    double start = read_clock(CLOCK_MONOTONIC);
    pid_t child = output ? fork() : -1;
    if (!child) {
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        execvp(command[0], command);
        _exit(127);
    }
    int status = 0;
    bool done = child > 0 && waitpid(child, &status, 0) == child && !status;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("{\"seconds\": %g, \"wall\": %g, \"memory\": %g}\n",
           (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
           read_clock(CLOCK_MONOTONIC) - start, (double)usage.ru_maxrss * 1024);
    if (output)
        (void)fclose(output);
    return done;
}

int main(int count, char **arguments) {
    if (count > 2 && !strcmp(arguments[1], "command"))
        return !measure_command(arguments + 2);
    if (count != 4)
        return 2;
    line_adopt_locale();
    bool passes_alone = !strcmp(arguments[1], "passes");
    Options options = {.file = arguments[2],
                       .passes = {.allocator = arguments[3], .no_check = passes_alone},
                       .width = WIDTH};
    Error error = {0};
    if (passes_alone ? measure_passes(&options, &error)
                     : measure_recording(&options, !strcmp(arguments[1], "travel"), &error))
        return 0;
    (void)fprintf(stderr, "%s: %s\n", options.file, error.message);
    return 1;
}
