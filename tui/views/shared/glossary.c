#include "tui/views/shared/glossary.h"

const Symbol symbols[] = {
    {&code_view, "●0", ACCENT, "def of value 0",
     "a def, with the number of the value that it makes"},
    {&code_view, "φ1", ACCENT, "PHI-def",
     "a PHI-def: different values meet at the top of this block"},
    {&code_view, "┼", ACCENT, "read", "a read; the value stays live"},
    {&code_view, "┴", ACCENT, "last read", "the last read; the register is free below it"},
    {&code_view, "◆2", ACCENT, "read, then def", "a read and a def in one instruction"},
    {&code_view, "┬", ACCENT, "live in", "live into this block, though not out of the one above"},
    {&code_view, "┃", ACCENT | BOLD, "changed by step",
     "a heavy line: the step made or changed this segment, or its register is selected"},
    {&code_view, "○3", ACCENT, "dead def", "a dead def: nothing reads it"},
    {&code_view, "▲4", ACCENT, NULL, "an early-clobber def"},
    {&code_view, "│eax", ACCENT, NULL, "the register has been given $eax"},
    {&code_view, "•┊┴", ACCENT, NULL,
     "a subrange: some lanes, beside their register, lowest first; selecting it names them"},
    {&code_view, "╌╌╌", FAINT, NULL, "a call; the registers view shows what it clobbers"},
    {&code_view, "+ - ~", CHANGED, NULL, "the step added, removed or rewrote this line"},
    {&code_view, "12 more", FAINT, NULL,
     "registers that the chart has no room for; those nearest the cursor come first"},
    {&code_view, "live", FAINT, NULL,
     "register pressure after the line, in one bank: that of the selected register or the step's"},
    {&code_view, "17!", REMOVED | BOLD, NULL, "more are live than the bank has registers"},
    {&code_view, "×32", FAINT, NULL, "the block is expected to run 32 times in one call"},
    {&registers_view, "%7", ACCENT, "holder", "the virtual register that holds it from here down"},
    {&registers_view, "║", ACCENT, "named by the code",
     "the code itself names the physical register"},
    {&registers_view, "✗", REMOVED | BOLD, "conflict",
     "taken or clobbered while the candidate is live. The candidate, in the first column, is the "
     "selected register or the step's first"},
    {&registers_view, "✓", ADDED | BOLD, "free throughout",
     "free for all of the candidate's interval, off screen too"},
    {&registers_view, "×", FAINT, "call clobbers it", "a call clobbers it"},
    {&registers_view, "[0]", CHANGED, "spill slot 0", "the first spill slot"},
    {&registers_view, "●", CHANGED, "spill", "a store to the slot"},
    {&registers_view, "┼", CHANGED, "reload", "a load from it"},
    {&graph_view, "○", PLAIN, "node", "a node with no colour yet"},
    {&graph_view, "●", ACCENT, "coloured", "a node with a colour, which follows its name"},
    {&graph_view, "■", ACCENT, "precoloured",
     "a physical register, with what is coalesced into it"},
    {&graph_view, "·", FAINT, "on the stack",
     "a node on the stack, whose edges have left the graph"},
    {&graph_view, "┅┅", CHANGED, "move", "a dashed edge is a move; a solid one, interference"},
    {&graph_view, "✗", REMOVED | BOLD, "spilled", "an actual spill"},
    {&graph_view, "spill?", CHANGED, NULL,
     "pushed as a potential spill; the stack's top comes first"},
    {&cfg_view, "►", ACCENT, "edge up", "edges that go up, closing a cycle, run on the left"},
    {&cfg_view, "◄", ACCENT, "edge down", "edges that skip down run on the right"},
    {&cfg_view, "◆", CHANGED, "critical edge", "a critical edge starts here"},
    {&cfg_view, "┅", FAINT, "edge not drawn", "no room to draw the edge; the list after → has it"},
    {&memory_view, "M0", PLAIN, "memory on entry", "the state of memory that the caller left"},
    {&memory_view, "↑", FAINT, "non-local", "the load's dependence lies above its own block"},
    {&memory_view, "?", CHANGED | BOLD, "not found yet",
     "a state that the updater has yet to find"},
    {0},
};

const GlossaryTerm terms[] = {
    {"step",
     "One decision of a pass, with its reason. A refusal is a step too. Step 0 is the input."},
    {"pass", "One stage of the compiler, which works on the whole function."},
    {"allocation", "Giving each virtual register a physical one, or a place on the stack. The "
                   "allocator is the algorithm, such as greedy or irc."},
    {"round",
     "One repetition: of a loop, of the liveness equations over all blocks, or of colouring."},
    {"virtual register",
     "A name for a value, such as %7. There may be any number until allocation places them."},
    {"physical register", "One of the machine's own, such as $eax."},
    {"assign", "To a name: write it, in an assignment. To a virtual register in allocation: give "
               "it a physical one."},
    {"copy, source",
     "x = y is a copy: y is its source and x its destination. With both in one register it does "
     "nothing, and can go."},
    {"class", "The physical registers that a virtual one may be given, such as gr32. Textbook code "
              "has one class, word."},
    {"bank", "Classes that compete for the same registers, such as the general ones."},
    {"family", "Physical registers that overlap, named by the widest: $rax for $eax and $al."},
    {"unit", "The smallest piece of a physical register. Two overlap if they share a unit."},
    {"block", "Instructions that run in a row, under a label such as bb.1. After its → come the "
              "blocks that it leads to."},
    {"branch, jump", "An instruction that goes to another block, such as `if` or `goto`."},
    {"frequency",
     "How often a block is guessed to run, per run of the function: ×10 beside its label."},
    {"edge", "A way from one block, the predecessor, to another, the successor."},
    {"predecessor", "A block with an edge to this one."},
    {"successor", "A block that this one has an edge to."},
    {"critical edge",
     "One from a block with several successors to a block with several predecessors. Code for "
     "that edge alone needs a new block, which splits it."},
    {"def, use", "A def writes a register. A use reads it, and a kill is its last read."},
    {"use set, def set",
     "The names that a block reads before writing them; and those that it writes."},
    {"SSA", "Static single assignment: each virtual register has one def."},
    {"pruned",
     "SSA form with a PHI only where its name is live. Minimal SSA has one wherever two values "
     "meet; semi-pruned does too, but not for a name whose values never leave a block."},
    {"dominate, dominator",
     "A dominator of a block lies on every path from the start to it. Each block "
     "dominates itself."},
    {"strictly dominate", "Dominate a block other than itself."},
    {"immediate dominator", "Of a block's strict dominators, the nearest."},
    {"dominator tree", "Has each block under its nearest dominator."},
    {"loop header", "The block that a loop's back edges lead to. It dominates the whole loop."},
    {"exit block, guard", "An exit block is outside a loop, and an edge from the loop leads to it. "
                          "A guard is one that unify-exits makes to take all those edges."},
    {"irreducible", "A cycle that can be entered at two blocks, so that it has no header."},
    {"dominance frontier",
     "The blocks that a block does not strictly dominate, although it dominates a predecessor."},
    {"live in, live out",
     "What is live at a block's top, its in set, and at its end, its out set."},
    {"caller-saved", "A register that a call destroys."},
    {"callee-saved", "A register that a call preserves: a function that uses it saves it first."},
    {"calling convention", "Where arguments go, and which registers a call destroys or preserves."},
    {"syntax, .tac", "Your own program goes in a file that ends in .tac: `func f(a, b):`, then "
                     "lines such as `x = a + 1`, `Loop:`, `if x < b goto Loop`, `y = g(x)`, `print "
                     "x` and `return x`. `edit FILE` copies a lesson there to start from."},
    {"terminator", "A branch or a return: an instruction that ends its block."},
    {"tuple", "Several neighbouring registers that one instruction uses together. Only real "
              "machines have them."},
    {"param, push",
     "Lines that passwalk adds to textbook code; you do not type them. `param 1` fetches the first "
     "argument from the stack. `push` puts an "
     "operand there early, when a call, print or return has more than the registers can hold."},
    {"PHI",
     "Gives its result the source that goes with the edge just taken. No machine has one, so it "
     "is replaced by copies. It reads a source at the end of that predecessor."},
    {"incoming register",
     "Carries a PHI's value: each predecessor copies into it, and the PHI's block copies out."},
    {"early, late", "When PHIs are replaced: before allocation, or with --phi late after it."},
    {"parallel move",
     "What the PHIs of a block do on one edge, once registers are known: several moves that must "
     "act as if all read before any writes. $r1 <- $r2 puts the value of $r2 in $r1."},
    {"pending", "Of a move in a parallel move: not made yet. It waits while another pending move "
                "reads its destination."},
    {"cycle", "Pending moves that all wait for one another, as in a swap. Saving one of their "
              "sources somewhere else breaks it."},
    {"borrow", "Use a register that is not free for a moment, by storing its value first and "
               "loading it back after."},
    {"slot index",
     "A position in the code. Labels and instructions are numbered in 16s, anew at every step."},
    {"slot letters",
     "Each index has four slots. B: a block's top. e: early-clobber defs. r: ordinary reads and "
     "defs. d: the end of a dead def."},
    {"live", "Holding a value that some path will read later."},
    {"interval", "Everywhere that a register is live: a list of segments, with holes between."},
    {"segment", "[16r,48r:0) is live from 16r up to 48r, with value 0."},
    {"value, value number", "Each def makes a value, numbered in the order of the code. x:0 is "
                            "value 0 of x, and 0@16r says that it is defined at 16r."},
    {"gvn's value number",
     "#3 is shared by all the registers that the gvn pass proves equal. It has nothing to do with "
     "an interval's value number, as in x:3, which tells one register's defs apart."},
    {"reaching def, clearance", "A def reaches a line if some path from it has no other def on the "
                                "way. Clearance is how many instructions back the nearest is."},
    {"PHI-def",
     "A value that begins at a block's top because different values of the register meet there. "
     "It needs no instruction."},
    {"dead def", "A def that nothing reads. It still needs a register for a moment."},
    {"early clobber", "A def made before the inputs are read, so it cannot share their registers."},
    {"undef", "A read whose value does not matter. IMPLICIT_DEF makes such a value, for free."},
    {"sub-register", "A part of a register, as in %7.sub_32bit."},
    {"lanes", "The parts of a register that can be written alone, as bits of a mask."},
    {"register file",
     "Classes that one register can serve. A copy between two files always stays."},
    {"bitcast", "An instruction that moves the same bits into another register file."},
    {"component", "Values of one register that flow into each other or share an operand."},
    {"subrange", "The interval of some lanes: L0000000000000003 and its segments."},
    {"tied", "An input that must be in the same register as the result: two-address form."},
    {"commute", "Swap two inputs whose order does not matter, so that the other one is tied."},
    {"clobber", "Overwrite. A call's mask lists the registers that it leaves alone."},
    {"pressure",
     "How many registers are live at once. A tuple counts as the registers that it takes."},
    {"coalesce, join", "Join a copy's two registers into one, so that the copy can go."},
    {"verdict, erase",
     "What a join would do with one value. keep: it stays. erase: its def is needless "
     "and goes. merge: it becomes one with the other's. replace: it takes over from the "
     "other. impossible: they conflict."},
    {"interfere, conflict",
     "Be live at once with different values, so as to need different registers."},
    {"hint", "A register that would make a copy needless, and so is tried first."},
    {"weight", "How much spilling would cost; the heavier one stays. In textbook code it is just "
               "the reads and writes per run. For a real machine a write counts twice, and each "
               "block counts 60% by its own frequency and 40% by the typical block's. The sum is "
               "multiplied by 1.01 if a copy gives a hint and by 0.25 if the value can be computed "
               "again, and divided by the length plus 400. Length counts 16 for each "
               "instruction; the 400 keeps very short intervals from outweighing all others."},
    {"blended cost", "What greedy compares on a real machine. An instruction counts 60% by its own "
                     "block's frequency and 40% by the typical block's, the geometric mean of all. "
                     "The list of spills and the totals go by frequency alone."},
    {"irc", "Iterated register coalescing: the allocator that colours the interference graph."},
    {"greedy", "The default allocator. It takes intervals from a queue, long ones first. Each gets "
               "a free register, or evicts, or is split, or is spilled."},
    {"queue", "The virtual registers that wait for their turn in greedy, the next one first."},
    {"holder", "A virtual register that has been given the physical one in question."},
    {"evict", "Take a physical register from a lighter interval, which goes back on the queue."},
    {"cascade number",
     "Handed from a register to those it evicts, so that they cannot evict it back for ever."},
    {"split, piece", "Cut an interval into pieces, joined by copies, that can be placed "
                     "separately. To split an edge is to put a new block on it."},
    {"spill, reload", "Store a value in a stack slot for want of a register; load it back."},
    {"folded",
     "Of a spill or a reload: done by an instruction that takes the stack slot as an operand, so "
     "that it needs no instruction of its own. It still counts as a spill or a reload."},
    {"stack, stack slot", "The function's own memory, and a place in it such as $stack.0. In graph "
                          "colouring, though, the stack is the pile of nodes set aside."},
    {"temporary", "A virtual register that carries a spilled value to or from one instruction. It "
                  "cannot be spilled itself, so its weight is infinite."},
    {"rematerialise, remat", "Compute a cheap value again, or load it again from memory that never "
                             "changes, instead of copying or reloading it."},
    {"hole",
     "A gap in an interval, where its register is not live. Another interval may fit there."},
    {"scan",
     "One walk of linear scan down the code, taking the intervals in the order they start."},
    {"unhandled", "Of an interval in linear scan: it has not had its turn yet."},
    {"active, inactive",
     "Of an interval that linear scan has given a register: it is live at the point that the scan "
     "has reached; or it is in a hole there, and needs the register again later."},
    {"interference graph",
     "Has a node for each virtual register, and an edge between two that interfere. Those are "
     "neighbours."},
    {"node", "A register in the interference graph. a&b is one that a and b were coalesced into."},
    {"neighbour", "A node that interferes with this one."},
    {"colour", "A physical register, when it is given to a node. Neighbours need different ones."},
    {"K", "How many colours a node has to choose from."},
    {"precoloured",
     "A physical register that the code names or a call clobbers: a node whose colour is fixed."},
    {"degree",
     "How many neighbours a node has left; a tuple counts for each colour that it could take. It "
     "is low if below K, and otherwise significant."},
    {"significant", "Of a degree: K or more."},
    {"move, move-related",
     "A copy of one whole register to another. A node is move-related while one of its moves is "
     "pending: it may yet be coalesced."},
    {"worklist", "Nodes that wait for one treatment. simplify: low degree. freeze: low degree but "
                 "move-related. spill: significant degree."},
    {"simplify", "Take a node of low degree out of the graph and push it on the stack: it is sure "
                 "of a colour."},
    {"Briggs's test",
     "Coalescing is safe if the joined node has fewer than K neighbours of significant degree."},
    {"George's test",
     "Coalescing is safe if each neighbour of one node has low degree or already interferes with "
     "the other."},
    {"constrained", "A move whose two ends interfere, so that it can never be coalesced."},
    {"freeze", "Give up coalescing a node's moves, so that it can be simplified."},
    {"potential spill",
     "A node of significant degree, pushed on the stack when nothing else can be done."},
    {"select", "Pop a node off the stack, and give it a colour that none of its neighbours has."},
    {"optimistic colouring",
     "Trying to colour a potential spill anyway, since its neighbours may share colours."},
    {"actual spill", "A node that select finds no colour for. It is spilled, and a round follows."},
    {"saturation", "How many different colours a node's neighbours have."},
    {"clique", "Nodes that are all neighbours of each other, and so need a colour each."},
    {"chordal", "A graph in which every cycle of four nodes or more has an edge across it. "
                "Intervals with no holes make one, and so does SSA form."},
    {"expire", "Take an interval that has ended off the active list, and free its register."},
    {"memory SSA", "All of memory as one variable in SSA form. A store or a call is a def, which "
                   "makes a new state such as M3; a load is a use; states meet in a phi."},
    {"alias", "Two accesses alias if they touch the same memory. The answer is no, may, partial or "
              "must."},
    {"dependence", "What a load gets its value from. def: an access of that very address. clobber: "
                   "something that may write it. non-local: nothing in its own block."},
    {"landing pad", "A block where control arrives when a call throws an exception."},
    {0},
};
