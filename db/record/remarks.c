// A teacher's remarks on chosen steps, from the comment that opens the file:
//
//     @split-edge: This is the edge to watch.
//
// The cue is a kind of step, KIND/RULE, or `end`. The remarks are taken in order, and each goes to
// the next step that fits its cue.
#include "db/record/recorder.h"

#include <math.h>
#include <string.h>

static bool has_cue(const char *remark, const char *kind, const char *rule) {
    OWNED Text by_kind = {0}, by_rule = {0};
    text_format(&by_kind, "@%s:", kind);
    text_format(&by_rule, "@%s/%s:", kind, rule);
    return string_starts_with(remark, by_kind.bytes) || string_starts_with(remark, by_rule.bytes);
}

void record_remark(Recorder *recorder, const char *kind, const char *rule) {
    if (!recorder->remarks || !has_cue(recorder->remarks, kind, rule))
        return;
    const char *at = strchr(recorder->remarks, ':') + 1, *next = strstr(at, "\n@");
    const char *end = next ? next : at + strlen(at);
    OWNED Text words = {0};
    while ((at += strspn(at, " \n")) < end) {
        size_t length = strcspn(at, "\n");
        text_add(&words, words.length ? " " : "");
        text_add_bytes(&words, at, length);
        at += length;
    }
    database_insert(recorder->database, TABLE_DETAILS,
                    &(DetailRow){.step = recorder->step,
                                 .position = recorder->detail_count++,
                                 .kind = "remark",
                                 .text = text_string(&words),
                                 .weight = NAN});
    recorder->remarks = next ? next + 1 : NULL;
}

void record_last_remark(Recorder *recorder, Text *notices) {
    record_remark(recorder, "end", "");
    if (recorder->remarks)
        text_format(notices, "no step fits the remark %.*s, so it and any after it are left out\n",
                    (int)strcspn(recorder->remarks, ": \n"), recorder->remarks);
}
