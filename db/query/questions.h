// The quiz's questions, and the judging of a reply.
#pragma once

#include "db/snapshot/snapshot.h"

// The first step from this one on that has a question, or 0.
uint32_t question_from(Trace *trace, uint32_t step);
// The step that asks for the interference graph's edges, or 0.
uint32_t question_on_edges(Trace *trace);

// Replaces the snapshot's reason with the question about the step after it, until the next move.
void question_pose(Snapshot *snapshot);
static inline bool question_is_posed(const Snapshot *snapshot) {
    return snapshot->reason.step != snapshot->step;
}

typedef enum Grade { GRADE_RIGHT, GRADE_WRONG, GRADE_SKIPPED, GRADE_UNREADABLE } Grade;

// Judges a reply to the posed question, and adds a few sentences on it. An empty reply skips.
// A reply that could be no answer at all, as after a slip of the finger, is unreadable.
// If it is right, but not what the pass did, `other_choice` gets it as the trace spells it.
Grade question_judge(const Snapshot *snapshot, const char *reply, Text *comment,
                     Text *other_choice);

typedef struct QuizChoice {
    const char *text;
    const char *comment; // on choosing it; in a set, on wrongly including it or leaving it out
    bool valid;
} QuizChoice;

// The posed question, judged beforehand for a quiz that has no judge at hand.
typedef struct MultipleChoice {
    VECTOR(QuizChoice) choices;
    const char *solution; // follows the comment on a wrong reply
    Arena arena;
} MultipleChoice;

MultipleChoice question_with_choices(const Snapshot *snapshot);
void multiple_choice_free(MultipleChoice *question);
