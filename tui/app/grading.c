// Each answer is judged in a process of its own, so that whatever befalls it spoils only its row.
#include "tui/app/grading.h"

#include "engine/base/whole_file.h"
#include "engine/base/workers.h"
#include "engine/driver/answers/answer.h"
#include "tui/app/console.h"
#include "tui/export/export.h"
#include "tui/session/input.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { MOST_SECONDS = 60, LONGEST_REMARK = 400 };

#define CSV_HEADING "file,verdict,errors,cost,own_cost,remark,answered\r\n"

// It has no pointers, since it comes from another process.
typedef struct FileGrade {
    bool judged;
    Verdict verdict;
    uint32_t errors;
    uint32_t sorts;              // that it answers
    double cost;                 // NAN unless it is a right allocation
    char remark[LONGEST_REMARK]; // the first finding, or why there is no verdict
} FileGrade;

typedef struct GradedFile {
    const char *path, *name;
    FileGrade grade;
} GradedFile;

typedef struct Grading {
    const Options *options;
    Module *problem;
    uint32_t first, end; // of its functions
    double own_cost;     // or NAN
    VECTOR(GradedFile) files;
} Grading;

bool is_folder(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static void set_remark(FileGrade *grade, const char *remark) {
    (void)snprintf(grade->remark, sizeof grade->remark, "%s", remark);
}

static void add_function(FileGrade *grade, const CheckedFunction *checked) {
    const Judgement *judgement = &checked->judgement;
    uint32_t errors =
        !checked->after + (judgement->verdict == VERDICT_WRONG ? judgement->unlisted : 0);
    vector_each (const Finding, finding, &judgement->findings)
        errors += finding->certain;
    grade->errors += MAXIMUM(errors, judgement->verdict == VERDICT_WRONG);
    grade->sorts |= sorts_answered(checked);
    grade->cost += checked->has_cost ? total_cost(&checked->cost) : NAN;
    if (worse_verdict(grade->verdict, judgement->verdict) == grade->verdict)
        return;
    grade->verdict = judgement->verdict;
    OWNED Text remark = {0};
    if (!checked->after)
        text_format(&remark, "it has no function %s", checked->before->name);
    else if (!errors && checked->counterexample.length)
        text_add(&remark, checked->counterexample.bytes);
    else if (judgement->findings.count)
        print_finding(&remark, judgement->findings.items);
    set_remark(grade, text_string(&remark));
}

static FileGrade grade_here(const Grading *grading, const char *path) {
    FileGrade grade = {0};
    Error error = {0};
    AllocatedAnswer answer;
    Waiting waiting;
    grade.judged = answer_open(&answer, grading->problem, path, begin_waiting(&waiting), &error);
    for (uint32_t index = grading->first; grade.judged && index < grading->end; index++) {
        CheckedFunction checked;
        if ((grade.judged = answer_check(&answer, index, NULL, &checked, &error)))
            add_function(&grade, &checked);
        checked_function_free(&checked);
    }
    answer_free(&answer);
    if (grade.judged)
        return grade;
    OWNED Text remark = {0};
    if (error.line)
        text_format(&remark, "line %u: ", error.line);
    text_add(&remark, error.message);
    set_remark(&grade, remark.bytes);
    return grade;
}

static const char *job_name(void *grading, uint32_t job) {
    return ((const Grading *)grading)->files.items[job].name;
}

static void grade_file(void *context, uint32_t job, Text *result) {
    const Grading *grading = context;
    const char *path = grading->files.items[job].path;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS + 1});
    // Opening a pipe or a device might never end.
    struct stat status;
    FileGrade grade = !stat(path, &status) && S_ISREG(status.st_mode)
                          ? grade_here(grading, path)
                          : (FileGrade){.remark = "it is not a plain file"};
    text_add_bytes(result, (const char *)&grade, sizeof grade);
}

static void collect_grade(void *grading, uint32_t job, Text *result) {
    FileGrade *grade = &((Grading *)grading)->files.items[job].grade;
    if (result && result->length == sizeof *grade)
        memcpy(grade, result->bytes, sizeof *grade);
    else
        set_remark(grade, "its check did not finish: it may need too much time or memory");
}

static const char *verdict_of(const FileGrade *grade) {
    return grade->judged ? verdict_name(grade->verdict) : "unreadable";
}

// As text, which is empty where there is no figure.
typedef struct GradeFigures {
    char errors[16], cost[32], own_cost[32], sorts[32];
} GradeFigures;

static GradeFigures figures_of(const Grading *grading, const FileGrade *grade) {
    GradeFigures figures = {0};
    if (grade->judged)
        (void)snprintf(figures.errors, sizeof figures.errors, "%u", grade->errors);
    if (grade->judged && !isnan(grade->cost))
        (void)snprintf(figures.cost, sizeof figures.cost, "%g", grade->cost);
    if (*figures.cost && !isnan(grading->own_cost))
        (void)snprintf(figures.own_cost, sizeof figures.own_cost, "%g", grading->own_cost);
    OWNED Text sorts = {0};
    print_sorts(&sorts, grade->judged ? grade->sorts : 0);
    (void)snprintf(figures.sorts, sizeof figures.sorts, "%s", text_string(&sorts));
    return figures;
}

static bool write_rows(void *context, FILE *file, Error *error) {
    (void)error;
    const Grading *grading = context;
    (void)fputs(CSV_HEADING, file);
    vector_each (const GradedFile, row, &grading->files) {
        GradeFigures figures = figures_of(grading, &row->grade);
        csv_write_text(file, row->name);
        (void)fprintf(file, ",%s,%s,%s,%s,", verdict_of(&row->grade), figures.errors, figures.cost,
                      figures.own_cost);
        csv_write_text(file, row->grade.remark);
        (void)fprintf(file, ",%s\r\n", figures.sorts);
    }
    return true;
}

static bool holds_only_grades(void *context, const char *path, Error *error) {
    (void)context;
    char start[sizeof CSV_HEADING] = "";
    FILE *file = fopen(path, "rb");
    bool ours = file && (!fread(start, 1, sizeof start - 1, file) || !strcmp(start, CSV_HEADING));
    if (file)
        (void)fclose(file);
    return ours || fail(error, "%s holds something else, so it is not replaced", path);
}

static void print_rows(const Grading *grading) {
    int width = (int)strlen("file"), sorts_width = (int)strlen("answered");
    vector_each (const GradedFile, row, &grading->files) {
        GradeFigures figures = figures_of(grading, &row->grade);
        width = MAXIMUM(width, (int)strlen(row->name));
        sorts_width = MAXIMUM(sorts_width, (int)strlen(figures.sorts));
    }
    OWNED Text text = {0};
    text_format(&text, "%-*s  %-*s  verdict     errors      cost  passwalk's\n", width, "file",
                sorts_width, "answered");
    vector_each (const GradedFile, row, &grading->files) {
        GradeFigures figures = figures_of(grading, &row->grade);
        size_t start = text.length;
        text_format(&text, "%-*s  %-*s  %-10s  %6s  %8s  %10s  %s", width, row->name, sorts_width,
                    figures.sorts, verdict_of(&row->grade), figures.errors, figures.cost,
                    figures.own_cost, row->grade.remark);
        for (char *at = text.bytes + start; (at = strchr(at, '\n'));)
            *at = ' ';
        while (text.bytes[text.length - 1] == ' ')
            text_truncate(&text, text.length - 1);
        text_add_character(&text, '\n');
    }
    console_print(&text);
}

static double total_own_cost(const Grading *grading) {
    double total = 0;
    for (uint32_t index = grading->first; index < grading->end; index++) {
        Statistics cost;
        if (!own_cost(grading->problem, index, &grading->options->passes, &cost))
            return NAN;
        total += total_cost(&cost);
    }
    return total;
}

static bool is_an_answer(const Options *options, const char *name, const char *path) {
    bool own = file_is_input(path, options->file);
    each_item (const char *, output, &options->outputs)
        own |= file_is_input(path, output);
    return *name != '.' && !own;
}

static bool grade_files(Grading *grading, Arena *arena, Verdict *worst, Error *error) {
    const char *folder = grading->options->answer;
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return fail_at(error, (Location){.file = folder}, "cannot list it: %s", strerror(errno));
    for (int index = 0; index < count; index++) {
        const char *path = arena_format(arena, "%s/%s", folder, entries[index]->d_name);
        const char *name = path + strlen(folder) + 1;
        free(entries[index]);
        if (is_an_answer(grading->options, name, path))
            vector_push(&grading->files, (GradedFile){path, .name = name});
    }
    free((void *)entries);
    Jobs jobs = {grading->files.count, grading, "checking", job_name, grade_file, collect_grade};
    if (!jobs_run(&jobs, NULL, error))
        return false;
    vector_each (const GradedFile, file, &grading->files)
        *worst = worse_verdict(*worst, file->grade.judged ? file->grade.verdict : VERDICT_WRONG);
    return grading->files.count || fail_at(error, (Location){.file = folder}, "it has no answers");
}

bool grade_folder(const Options *options, Verdict *worst, Error *error) {
    each_item (const char *, path, &options->outputs)
        if (exporter_for(path, error) != exporter_for("grades.csv", error))
            return fail_usage(error, "the grades of a folder are written only as .csv");
    if (options->commands.count || options->opens_fault)
        return fail_usage(error, "--open and -c take one answer, not a folder");
    Waiting waiting;
    Grading grading = {options, .problem = input_open(options->file, &options->input,
                                                      begin_waiting(&waiting), error)};
    const char *only = options->input.function;
    SCRATCH Arena arena = {0};
    bool done = grading.problem &&
                (!only || module_find_function(grading.problem, only, &grading.first, error));
    if (done) {
        grading.end = only ? grading.first + 1 : grading.problem->functions.count;
        grading.own_cost = total_own_cost(&grading);
        done = grade_files(&grading, &arena, worst, error);
    }
    if (done && !options->outputs.count)
        print_rows(&grading);
    each_item (const char *, path, &options->outputs)
        done = done && file_write_whole(path, holds_only_grades, write_rows, &grading, error);
    vector_free(&grading.files);
    module_free(grading.problem);
    return done;
}
