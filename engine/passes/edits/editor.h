// What the edits share.
#pragma once

#include "engine/ir/explain.h"
#include "engine/passes/edits/edits.h"
#include "engine/passes/edits/updater.h"
#include "engine/passes/textbook.h"

struct Editor {
    Function *function;
    Error *error;
    const EditKind *kind; // being made
    Updater updater;
    Blocks pinned; // see pin_exit()
};

// arguments.c. Each fails with the cause, and then returns NULL or false.

#define refuse(editor, ...) refuse_with(editor, WORDS(__VA_ARGS__))
bool refuse_with(Editor *editor, const Word *words);

Block *take_block(Editor *editor, const char *name);
bool take_edge(Editor *editor, const char *const *names, Block **from, Block **to);
bool require_reached(Editor *editor, const Block *block);
// A slot index, a block, or BLOCK+N for the line that has N before it there, PHIs aside. Gives the
// entry that an insertion would go before; `*block` tells whose end that is, if it is a label.
Instruction *take_line(Editor *editor, const char *name, Block **block);
// A name that has its value just before `next` in the block, or in .tac a number. `type` is how the
// name's type must start in Bril, or NULL.
bool take_value(Editor *editor, const char *name, const char *type, const Block *block,
                const Instruction *next, Operand *value);

// surgery.c

// Ends the block with a jump if it falls through, so that blocks can be put after it or its ending
// copied. finish_surgery() takes the jump out again if it is still not needed.
void pin_exit(Editor *editor, Block *block);
void finish_surgery(Editor *editor);
// As much of that as is needed where no block has live-ins.
void unpin_exits(Editor *editor);
Instruction *append_operation(Function *function, Block *block, uint32_t operation,
                              Operand *operands, uint32_t count);
void append_jump(Editor *editor, Block *block, Block *to);
void remove_branches(Function *function, const Block *block);
// Named after `model`, and laid out after `previous`, which must not fall through.
Block *new_block(Function *function, Block *previous, const Block *model, const char *suffix);
// Changes the edge and the branches, but no PHI.
void retarget(Editor *editor, Block *from, Block *old_to, Block *new_to);
// Leads the edges from these blocks to `to` through one new block, with PHIs of its own.
Block *gather_edges(Editor *editor, const Blocks *from, Block *to, Block *previous,
                    const char *suffix);
// At the end of the block, as if the input had had it there.
Instruction *append_copy_of(Function *function, Block *block, const Instruction *original);
// A register like the one that `def` writes, and an operand that writes it.
Operand new_version(Function *function, const Instruction *def);

// The PHI's source for that edge.
Operand phi_source(const Instruction *phi, const Block *from);
void add_phi_source(Operands *sources, Operand source, Block *from);
// Frees the list. A PHI with no source becomes undefined.
void phi_set_sources(Function *function, Instruction *phi, Operands *sources);
void phi_add_source(Function *function, Instruction *phi, Operand source, Block *from);
// For every PHI of the block: those of edges that are gone.
void phis_drop_lost_sources(Function *function, const Block *block);
// For every PHI of the block: the edge from `clone` brings what that from `original` does.
void phis_copy_source(Function *function, const Block *block, const Block *original, Block *clone);

// versions.c

// An assignment and its clone, which writes a register of its own.
typedef struct Twin {
    const Instruction *original, *clone;
} Twin;

typedef VECTOR(Twin) Twins;

// Gives each read of an original's register the version that reaches it, with PHIs where both do.
void repair_registers(Function *function, const Twins *twins);

// The edits: stores.c, graph.c and clones.c.

bool insert_new_store(Editor *editor, const char *const *arguments);
bool remove_store(Editor *editor, const char *const *arguments);
bool remove_edge(Editor *editor, const char *const *arguments);
bool remove_duplicate_edge(Editor *editor, const char *const *arguments);
bool remove_unreachable(Editor *editor, const char *const *arguments);
bool split_named_edge(Editor *editor, const char *const *arguments);
bool split_block(Editor *editor, const char *const *arguments);
bool merge_blocks(Editor *editor, const char *const *arguments);
bool single_back_edge(Editor *editor, const char *const *arguments);
bool clone_block(Editor *editor, const char *const *arguments);
bool clone_loop(Editor *editor, const char *const *arguments);

// Ends the step in which an edit changes the code.
#define explain_edit(editor, ...)                                                                  \
    (finish_surgery(editor),                                                                       \
     explain((editor)->function, STEP_EDIT, (editor)->kind->name, __VA_ARGS__))
