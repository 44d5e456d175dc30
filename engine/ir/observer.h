// How someone watches a function change: a step at a time, each with its reason and its edits.
#pragma once

#include "engine/ir/function.h"
#include "engine/ir/step_kinds.h"

// A line under a step's sentence. Cells are separated by tabs; a heading starts a table.
typedef enum DetailKind { DETAIL_HEADING, DETAIL_ROW, DETAIL_NOTE } DetailKind;

typedef struct StepDetail {
    DetailKind kind;
    const char *text;
    Numbers candidates, holders; // see explain_blocked()
    double weight;
} StepDetail;

// What a step did to one register. `other` is in the Decision.
typedef enum DecisionKind {
    DECISION_NONE,
    DECISION_ASSIGNED,        // it got the other; recorded only if it has a cause
    DECISION_EVICTED,         // the other took its register
    DECISION_DEFERRED,        // it could get no register, and waits
    DECISION_NONE_FREE,       // so it or another must give way
    DECISION_POTENTIAL_SPILL, // it left the graph with no colour assured
    DECISION_NO_COLOUR,       // so it is to be spilled
    DECISION_MAKES_ROOM,      // it is to be spilled, for its neighbour the other
    DECISION_TO_SPILL,        // it is to be spilled
    DECISION_SPILLED,         // its spill code went in
    DECISION_SPLIT,           // pieces were split off it
    DECISION_PIECE,           // it was split off the other
    DECISION_TEMPORARY,       // it stands in for the other, which was spilled
    DECISION_JOINED,          // the other took its place, and takes over its causes
    DECISION_VERSION,         // it is a version of the other, a variable that `ssa` renamed
    DECISION_STORES_MOVED,    // it is a spilled piece of the other, whose stores went to its defs
    DECISION_NOT_JOINED,      // about a copy, and not a register
    DECISION_KIND_COUNT,
} DecisionKind;

// One link of a chain of causes; see causes.h.
typedef struct Decision {
    uint32_t id, cause; // ids rise from 1; the cause is an earlier one's, or 0
    DecisionKind kind;
    Register reg, other;
    uint32_t entry;
} Decision;

typedef struct Compared {
    bool given;
    double own, rival;
} Compared;

// An entry that joined the list directly before `next`, as the list stood at that moment.
typedef struct Insertion {
    uint32_t entry, next;
} Insertion;

// What the edits since the last step touched, each thing once. A thing may be listed although it
// ended as it began. Entries never move, so all that ever existed have one fixed order.
typedef struct Changes {
    VECTOR(Insertion) insertions; // in the order they happened; labels too
    Numbers entries;              // ids of instructions inserted, rewritten or removed
    Numbers blocks;          // ids of blocks added, removed, or whose edges or live-ins changed
    Numbers registers;       // virtual Registers made, or whose own fields changed
    Numbers intervals;       // virtual Registers whose interval may have changed
    Numbers physical_blocks; // ids of blocks where physical liveness may have changed
    Numbers accesses;        // ids of entries whose access in Function.memory changed
    Numbers indexes;         // ids of entries whose given index changed, or went
} Changes;

// A decision put as a question, about the code as it stood before the step.
typedef enum QuestionForm { QUESTION_ONE, QUESTION_SET, QUESTION_WHETHER } QuestionForm;
typedef enum AnswerVerdict { ANSWER_CHOSEN, ANSWER_RIGHT, ANSWER_WRONG } AnswerVerdict;

typedef struct Answer {
    AnswerVerdict verdict;
    const char *text, *reason; // the reason may be empty
} Answer;

typedef struct Question {
    QuestionForm form;
    const char *text;           // NULL if the step asks nothing
    Numbers registers, entries; // those that it names; the step's own could give the answer away
    VECTOR(Answer) answers;
} Question;

// One decision. Its words describe the code as it stands after the step's own edits.
// Everything here lasts only for the call.
typedef struct Step {
    StepKind kind;    // what was decided
    const char *rule; // what decided it: "live-out-elsewhere"
    const char *text; // one plain sentence
    VECTOR(StepDetail) details;
    Numbers registers; // the Registers that it is about, virtual or physical, the chief one first
    Numbers entries;   // ids of the instructions and labels that it is about, likewise
    VECTOR(Decision) decisions;
    Compared compared;
    Keys edges; // see report_edge(); each has its Registers in the high and the low half
    Changes changes;
    Question question;
} Step;

typedef struct Observer {
    void *context;
    // Before a pass's first step. Every pass makes at least one step.
    void (*begin_pass)(void *context, Function *function, const char *name);
    // It may ask for intervals, but not edit. False cancels the pipeline.
    bool (*step)(void *context, Function *function, const Step *step);
} Observer;

// Starts reporting to a copy of `observer`; NULL stops.
void function_observe(Function *function, const Observer *observer);

// The rest is for the engine itself.

// Where a virtual register's chain of causes stands.
typedef struct ChainEnd {
    uint32_t latest, birth; // ids of decisions, or 0
    Register assigned;      // as of the last step
} ChainEnd;

typedef struct Reporter {
    Observer observer;
    Step step;
    Arena arena; // the open step's words
    Text words;
    bool asking;                        // whether steps carry questions
    uint32_t rows;                      // in the open table, kept or not
    uint64_t steps;                     // ended so far
    uint32_t decisions, known_virtuals; // likewise
    VECTOR(ChainEnd) chain_ends;        // by virtual index
    Bits indexes, entries, blocks, registers, intervals, physical_blocks,
        accesses; // what step.changes holds
} Reporter;

void observer_note(Numbers *list, Bits *listed, uint32_t item);
void observer_begin_pass(Function *function, const char *name);
void observer_end_step(Function *function);
