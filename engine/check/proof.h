// What the parts of the checker share. check.c tells how the proof goes.
#pragma once

#include "engine/check/check.h"
#include "engine/check/state.h"
#include "engine/ir/explain.h"
#include "engine/match/readings.h"
#include "engine/match/regions.h"

// One source of a PHI.
typedef struct EdgeMove {
    const CodeAction *phi;
    const Operand *source;
} EdgeMove;

typedef VECTOR(EdgeMove) EdgeMoves;

// The tokens that one operand read or got: a run of Proof.tokens.
typedef struct TokenRun {
    uint32_t first, count;
} TokenRun;

// Work that the earlier version has done in the region being run, for the later one to match.
typedef struct Task {
    const CodeAction *action;
    uint32_t operands; // its first in Proof.runs
    uint32_t epoch;    // how many effects precede it
    uint32_t same_as;  // the first task that is known to give the same results
    bool done;         // the later version has done it
    bool blamed;       // but with a wrong input
} Task;

// What a later action was last found to be, which spares working out its readings again.
typedef struct CachedReadings {
    const CodeAction *original;
    const Reading *readings;
    bool complete; // else it has only the plain reading, which nearly always does
    bool taken;    // the action has been paired with `original`, and not only tried
} CachedReadings;

typedef struct Expression {
    const CodeAction *action;
    Cell first; // of its cells
    uint32_t count;
    bool repeated;
} Expression;

// Work with no effect that the later version leaves out of a block.
typedef struct Undone {
    const CodeAction *action;
    const Block *block;
} Undone;

// Later work that had no counterpart of its own, or misread.
typedef struct Unexplained {
    const CodeAction *work;
    const PairedRegion *region;
} Unexplained;

typedef enum Phase {
    PHASE_SOLVING,   // facts flow along the edges until they stop changing
    PHASE_REPORTING, // one more run of each region lists what is wrong
    PHASE_TRACING,   // a region is run for its history, up to Proof.stop_edge
} Phase;

// A read that fails.
typedef struct Misread {
    uint32_t finding;
    const PairedRegion *region;
    uint32_t moment; // how many writes of the region's history precede it
    const CodeAction *original;
    Token wanted, held;
    Cell place;
    uint32_t width;         // cells from there to the end of the value
    bool partly;            // the cells below it are right
    const Operand *operand; // the later version's
} Misread;

typedef struct Proof {
    Listings listings;
    Regions regions;
    Storage storage;
    State state;
    Arena arena;
    CellSet *needed[SIDE_COUNT];    // by block id
    EdgeMoves *leaving[SIDE_COUNT]; // likewise
    Knowledge *known;               // by region
    Bits waiting;                   // the regions whose facts have changed
    Bits assuming;                  // those whose last run took a misread for right, to go on
    Phase phase;
    bool faultless; // while solving: no run has had anything to report, so none need be made again
    Tally *tallies; // by region, of its last run
    const PairedRegion *stop_edge;
    bool stopped;
    PastWrites history;

    // pairing.c
    bool searches; // it does not count on the work being in order, even where that seems so
    CachedReadings *cached_readings; // by the index of a later action
    int64_t patience;                // how many more tasks it may try that are not close by
    VECTOR(Unexplained) unexplained;

    // The region being run.
    const PairedRegion *region;
    uint32_t ran; // of the earlier version's actions
    VECTOR(Task) tasks;
    VECTOR(TokenRun) runs;
    Numbers tokens;
    uint32_t next_task, done_end, epoch, effects; // no task is done from `done_end` on
    NameTable results;                            // see number_results()
    Arena result_keys, scratch;                   // the latter lasts while one action is paired
    Text key;

    // expressions.c
    VECTOR(Expression) expressions;
    Numbers expression_of;   // by the index of an earlier action: 1 + its index, or 0
    Keys readers;            // a cell, then an expression that reads it
    Bits read_by_expression; // those cells

    Judgement judgement;
    VECTOR(Misread) misreads;
    VECTOR(Undone) undone;
    VECTOR(const CodeAction *) vain; // see repeat_in_vain()
    bool doubtful;                   // some finding is a doubt
} Proof;

static inline Function *version_of(const Proof *proof, Side side) {
    return proof->listings.sides[side].function;
}

// Whether this run applies the machine's rules, and counts what it meets.
static inline bool is_judging(const Proof *proof) {
    return proof->phase == PHASE_REPORTING || proof->faultless;
}

static inline Tally *tally_of(const Proof *proof) {
    return &proof->tallies[proof->region->number];
}

static inline TokenRun run_of(const Proof *proof, const Task *task, const Operand *operand) {
    return proof->runs.items[task->operands + (uint32_t)(operand - task->action->code.operands)];
}

// running.c

void run_region(Proof *proof, const PairedRegion *region);
// Follows the edges that leave at this action of the earlier version, or with NULL at the end.
void leave_region(Proof *proof, const CodeAction *early);
// Makes the staged writes, unless the run has stopped.
void commit_writes(Proof *proof, Side side, const CodeAction *action);

// effects.c: what each kind of action does to the state. These only stage their writes.

void stage_phi(Proof *proof, Side side, const EdgeMove *source);
void stage_move(Proof *proof, Side side, const CodeAction *move);
void stage_masks(Proof *proof, Side side, const CodeAction *work);
// Forgets what its defs held, and clears what lies above them.
void stage_losses(Proof *proof, Side side, const CodeAction *work);
// Forgets what its opcode always writes, even if the code leaves that out. It is for an action
// that has no counterpart to say so.
void stage_implicit_losses(Proof *proof, Side side, const CodeAction *action);
void stage_tokens(Proof *proof, Cells cells, TokenRun run);
// The cells that the later version reads for this pair.
Cells cells_read(Proof *proof, const OperandPair *pair);

// pairing.c

// Notes what the earlier version's work reads, and gives its results their tokens.
void add_task(Proof *proof, const CodeAction *work);
// Finds what the later version's work is, checks its reads and stages its results. Returns the
// earlier version's action that it stands for, or NULL.
const CodeAction *pair_work(Proof *proof, const CodeAction *work);
void close_tasks(Proof *proof);

// expressions.c

// For the earlier version's work that something unexplained may be a repeat of.
void find_expressions(Proof *proof);
// The same before any attempt, for work that is marked as a repeat. The mark only says where to
// look: it saves an attempt that would fail, and proves nothing.
void expect_repeats(Proof *proof);
// Adds to the staged writes those that follow from them.
void stage_expressions(Proof *proof);
// Stages the result of work that repeats what an earlier region did. False if it does not.
bool repeat_expression(Proof *proof, const CodeAction *work);
// The same where no name that is still needed has that value. The result then counts as lost, which
// does no harm unless something reads it.
bool repeat_in_vain(Proof *proof, const CodeAction *work);

// rules.c: what the machine demands, whatever the values.

void check_added(Proof *proof, const CodeAction *action);
void check_paired(Proof *proof, const Task *task, const CodeAction *work, const Reading *reading);
// The same for work that repeats an earlier region's.
void check_repeat(Proof *proof, const CodeAction *original, const CodeAction *work,
                  const Reading *reading);
// Whether the descriptions say enough of both versions. Reports what they lack.
bool check_described(Proof *proof);
// Whether each argument that the earlier version takes in a register still arrives there.
bool check_parameters(Proof *proof);

// findings.c

// Lists a finding, if this is the phase for it and there is room. The words are as for explain().
#define report(proof, kind, at, original, ...)                                                     \
    ((proof)->phase == PHASE_REPORTING                                                             \
         ? report_words(proof, kind, at, original, WORDS(__VA_ARGS__))                             \
         : note_fault(proof))
static inline Finding *note_fault(Proof *proof) {
    proof->faultless = false;
    return NULL;
}
Finding *report_words(Proof *proof, FindingKind kind, const Instruction *at,
                      const Instruction *original, const Word *words);
// A doubt about later work that has no counterpart.
void report_unpaired(Proof *proof, const CodeAction *work);
// "line 4", or the code itself if it has no line.
const char *mention(Proof *proof, const Instruction *instruction);
// " on line 4", or nothing.
const char *on_line(Proof *proof, const Instruction *instruction);
const char *quote(Proof *proof, Side side, const Instruction *instruction);
// An operand as the user knows it.
const char *operand_name(Proof *proof, Side side, const Operand *operand);
void note_whereabouts(Proof *proof, uint32_t reads);
// Adds the doubts that matter only once the proof has failed.
void doubt_failure(Proof *proof);
void reach_verdict(Proof *proof);

// regrouping.c

// Whether the misreads may be no slips, but the same work with its inputs grouped another way.
bool may_be_regrouped(Proof *proof);

// trace.c

// Finds how each misread came about, and completes its finding.
void trace_misreads(Proof *proof);
