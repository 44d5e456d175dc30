// Turning the function into what the next dump shows, one observed step at a time.
//
//   replay.c        goes through the dumps        keys.c        what instructions are compared by
//   match_blocks.c  which block is which          blocks.c      the steps for blocks and edges
//   match.c         which instruction is which    changes.c     the steps for instructions
//   lineage.c       which register came of which  registers.c   the steps for registers
//   placements.c    where LLVM put each register  judge.c       the verifier, and the verdicts
//   renumbering.c   dumps that only renumber      faults.c, overwrites.c  what it also looks for
//   watched.c       an allocator's own decisions  proving.c     runs the checker
//   kept_copies.c   why the coalescer kept each   printed.c     LLVM's intervals beside passwalk's
//
// A wrong match makes the steps less apt, never the code wrong: a pass always ends as its dump.
#pragma once

#include "engine/ir/explain.h"
#include "engine/ir/pass.h"
#include "engine/llvm/log/log.h"
#include "engine/match/align.h"

// The rule of every step: the log shows that it happened, and not why.
#define OBSERVED "observed"

// The instructions of the function, or of the dump, in layout order. A bundle counts as one.
typedef struct Version {
    Instructions heads;
    Numbers first_in, end_in; // by the id of the function's block
    Numbers partners;         // the same instruction in the other version, in the same place
    Numbers distant;          // the one that it moved from or to, or that stands for it elsewhere
    Keys keys;                // scratch space
} Version;

// One operand where a matched instruction has another register than it had.
typedef struct Substitution {
    Register from, to;
    uint32_t place, operand; // the place is in the dump's version
} Substitution;

typedef struct Replay {
    Module *module;
    Function *function;
    const DumpPlaces *places; // all of its dumps
    Observed *observed;
    Error *error;
    bool checks;
    bool decides;       // it follows the decisions of an allocator that was watched
    Text *disagreement; // if not NULL, it is a trial of those against the dumps: the first cause
    Text *differing;    // if not NULL, it gets the registers whose printed intervals are odd

    // What lasts from dump to dump.
    NameTable register_names;
    Bits introduced; // the virtual registers that some step has shown
    Numbers indexes; // by entry id: 1 + the slot index that LLVM last printed for it, or 0
    Numbers slots;   // by frame object: 1 + its spill slot, or 0
    NameTable uses;  // how often each pass's name is on the timeline
    const DumpPlace *announced, *allocator; // the latest to have steps, and to allocate
    bool renumbered;                        // there are new numbers that no step has shown
    Dump earlier;                           // the last to be replayed, if the checker will need it
    struct Judge *judge;

    // The dump in hand. Its operands name the function's registers, blocks and slots.
    const DumpPlace *place;
    bool follows_on; // no other pass has run since the dump before
    Dump dump;
    Bits mentioned; // the virtual registers that its code names
    Blocks blocks;  // by the id of its block: the function's, or NULL until that is made
    Blocks sources; // likewise: the block that has to move there, or NULL
    bool flow_changed;
    Version old, fresh;
    Bits leaving;  // the ids of the old version's instructions that do not stay in place
    Bits lost;     // of those, the ones that nothing stands for
    bool by_index; // instructions were matched by LLVM's slot indexes, which leaves no doubt
    VECTOR(Substitution) substitutions; // in order of `from`
    Numbers families;                   // by virtual index: see family_of()
    Numbers owners;                     // by spill slot: the register that it was made for, or 0
} Replay;

// Whether the dump in hand comes after a watched allocator, whose decisions make its edits.
static inline bool follows_decisions(const Replay *replay) {
    return replay->decides && replay->place->events;
}

// replay.c

// Returns the name that it has on the timeline.
const char *replay_begin_pass(Replay *replay, const char *name, const char *summary);
// Call before each edit. Puts the dump's pass on the timeline, unless it is there.
void replay_announce(Replay *replay, const DumpPlace *place);
// The same for steps about its printed intervals. The first dump has no pass to hold them.
void replay_announce_printed(Replay *replay);
// Reports progress. False once the work is cancelled.
bool replay_goes_on(Replay *replay);
// How many of `count` changes go into each step, so that a huge pass is still recorded quickly.
uint32_t changes_per_step(const Replay *replay, uint32_t count);
// A copy that lasts as long as the function; NULL for NULL.
const char *replay_keep(Replay *replay, const char *string);

// stages.c

Function *read_first_stage(Module *module, const IrFunction *ir);
// True if it has stopped after the pass that `stop` names, which may be NULL.
bool replay_stages(Replay *replay, const IrFunction *ir, const char *stop);
// Puts the dump in hand in place of the IR.
void select_instructions(Replay *replay);

// keys.c. None is 0. A bundle's key covers all of it, and its shape is its essence.

typedef enum Likeness {
    LIKE_EXACTLY,
    LIKE_IN_ESSENCE, // but for kill and dead flags, memory operands and annotations
    LIKE_ANYWHERE,   // the same, whichever blocks it names
    LIKE_IN_SHAPE,   // but for its registers too
} Likeness;

uint64_t instruction_key(const Instruction *head, Likeness likeness);
// Of its opcode and explicit operands alone, so the same in a bundle as outside one.
uint64_t member_key(const Instruction *member);

bool are_alike(const Instruction *one, const Instruction *other, Likeness likeness);

#define each_member(member, head)                                                                  \
    for (Instruction *member = (head); member;                                                     \
         (member) = (member)->next->bundled ? (member)->next : NULL)

// match_blocks.c and blocks.c

void match_blocks(Replay *replay);
// These give a block the label, and the edges, of the dump's.
void label_as(Replay *replay, Block *block, const Block *fresh);
void connect_as(Replay *replay, Block *block, const Block *fresh);
// Has the dump's operands name the function's blocks.
void adopt_block_operands(Replay *replay);
// Renumbers, adds and moves blocks, and mends the edges. Those that are gone stay, cut off.
void replay_flow(Replay *replay);
bool same_live_ins(const Block *block, const Block *fresh);
void replay_live_ins(Replay *replay);
void remove_lost_blocks(Replay *replay);

// renumbering.c

// If the dump differs only in its virtual registers' numbers, takes those on and returns true.
bool adopt_numbering(Replay *replay);

// match.c

void match_instructions(Replay *replay);
// The same for all the registers that turned into one another in this pass.
Register family_of(Replay *replay, Register reg);
void version_free(Version *version);

// The function's instruction that stays in place as this one of the dump, or NULL.
static inline Instruction *kept_as(const Replay *replay, uint32_t place) {
    uint32_t partner = replay->fresh.partners.items[place];
    return partner == NO_PARTNER ? NULL : replay->old.heads.items[partner];
}

// lineage.c

// Gives new registers their parents, and the dump's instructions their roles and origins.
void trace_lineage(Replay *replay);

// registers.c

// The function's register of that name, made if need be.
Register adopt_register(Replay *replay, const VirtualRegister *fresh);
// Has the dump's operands name the function's registers and spill slots.
void adopt_registers(Replay *replay);
// The same for the operands of any code, which then names the function's registers and slots.
void adopt_operands(Replay *replay, const Function *code);
// Call for an instruction that is about to join the function.
void introduce_registers(Replay *replay, const Instruction *model);
void replay_classes(Replay *replay);
void replay_renames(Replay *replay);

// placements.c

// By virtual index, the physical register that the dump has for it, or 0; for free(). With
// `inferred`, also for those that only removed copies name, which are added to it.
Register *find_homes(Replay *replay, Bits *inferred);
void replay_spill_slots(Replay *replay);
// False if the pass puts no physical register in the place of a virtual one.
bool replay_assignments(Replay *replay);

// watched.c

// Before the dump after an allocator that was watched: its decisions, and their edits.
void replay_decisions(Replay *replay);
// In a trial, once the dump's blocks are matched; and once a rewriter's instructions are.
void compare_decided_code(Replay *replay);
void compare_assignments(Replay *replay);
// A debug log does not print every edit, so the dump may have more to show. Those steps go without
// LLVM's slot indexes. Call the first in place of replay_flow(), and the second if that was true.
bool begin_unprinted_edits(Replay *replay);
void end_unprinted_edits(Replay *replay);

// kept_copies.c and printed.c, once the function equals the dump

void explain_kept_copies(Replay *replay);
void compare_printed_intervals(Replay *replay);
// Has the function go by the dump's slot indexes, if it has them all.
bool take_printed_indexes(Replay *replay);

// changes.c

// The dump's instruction, with strings that last as long as the function.
Instruction model_of(Replay *replay, Instruction *fresh);
// Makes the function's instruction, or bundle, what the dump's is.
void rewrite_as(Replay *replay, Instruction *kept, Instruction *fresh);
void replay_instructions(Replay *replay);
// Once the function equals the dump, has errors point into that.
void take_lines(Replay *replay);

// judge.c

void judge_begin(Replay *replay);
// Once the dump is matched, and before the function's instructions are edited.
void judge_before(Replay *replay);
// False if the code is now broken, after a last step that says where.
bool judge_after(Replay *replay);
void judge_sum_up(Replay *replay, uint32_t dumps);
void judge_end(Replay *replay);
