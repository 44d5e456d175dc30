// The tables of a trace: one run of the passes over one function. See docs/internals/traces.md.
//
// Each entry gives a table's TableId, its name, the structure of its rows, how it is stored and its
// columns. rows.h and rows.c each include this list, and from it come the structures, the SQL that
// makes, writes and reads the tables, the saved file, the .jsonl export, and the check that each
// number in a file has the Meaning given here.
//
// A VERSIONED table holds every version of its things, and also has the columns `since` and
// `until`. The state at step N is the rows with since <= N AND N < until. Its first columns, as
// many as it says, tell which thing a row is a version of. A row is written when it ends, which is
// the key's order. These are the last of a run's tables.
//
// Registers, classes, sub-register indexes, masks and entries count from 1, so 0 means "none".

// clang-format off
TABLE(TABLE_TRACE, trace, TraceRow, AS_WRITTEN(NULL),
    STRING(function) STRING(file) STRING(target) STRING(options)
    STRING(introduction) STRING(notices) STRING(failure)
    NUMBER(last_step, A_STEP)
    NUMBER(causes, ANY_NUMBER) // 1 if `decisions` was recorded
    NUMBER(observed, ANY_NUMBER)) // 1 if the steps are changes seen in a log, not decisions

TABLE(TABLE_PASSES, passes, PassRow, BY_KEY("id"),
    NUMBER(id, ANY_NUMBER) STRING(name) STRING(summary)
    NUMBER(first_step, A_STEP) NUMBER(last_step, A_STEP)
    NUMBER(instructions, A_COUNT) NUMBER(phis, A_COUNT) NUMBER(copies, A_COUNT)
    // Those that may be none are so until a pass that makes them has run.
    REAL(spills, A_COUNT | OR_NONE) REAL(reloads, A_COUNT | OR_NONE)
    REAL(rematerialised, A_COUNT | OR_NONE) REAL(copy_cost, ANY_NUMBER)
    REAL(spill_cost, ANY_NUMBER | OR_NONE) REAL(reload_cost, ANY_NUMBER | OR_NONE)
    STRING(unchanged)) // in a log, the passes after it that changed nothing, with spaces between

TABLE(TABLE_STEPS, steps, StepRow, BY_KEY("step"),
    NUMBER(step, A_STEP) NUMBER(pass, A_PASS) STRING(kind) STRING(rule) STRING(text)
    LIST(registers, A_REGISTER) LIST(entries, AN_ENTRY))

TABLE(TABLE_DETAILS, details, DetailRow, BY_KEY("step, position"),
    NUMBER(step, A_STEP) NUMBER(position, ANY_NUMBER) STRING(kind) STRING(text)
    // What a row of obstacles stands for; see explain_blocked().
    LIST(candidates, A_PHYSICAL) LIST(holders, A_REGISTER | OR_NONE)
    REAL(weight, ANY_NUMBER | OR_NONE))

// The links that `why` follows; see engine/ir/causes.h.
TABLE(TABLE_DECISIONS, decisions, DecisionRow, BY_KEY("step, id"),
    NUMBER(step, A_STEP) NUMBER(id, ANY_NUMBER) STRING(kind)
    REGISTER(A_VIRTUAL | OR_NONE) NUMBER(other, A_REGISTER | OR_NONE) NUMBER(entry, AN_ENTRY)
    NUMBER(cause, ANY_NUMBER) NUMBER(cause_step, A_STEP)
    REAL(own, ANY_NUMBER | OR_NONE) REAL(rival, ANY_NUMBER | OR_NONE))

// A step's decision as the quiz asks for it, in terms of the step before.
TABLE(TABLE_QUESTIONS, questions, QuestionRow, BY_KEY("step"),
    NUMBER(step, A_STEP)
    STRING(form) // "one", "set" or "whether"
    STRING(text) LIST(registers, A_REGISTER) LIST(entries, AN_ENTRY))

TABLE(TABLE_ANSWERS, answers, AnswerRow, BY_KEY("step, position"),
    NUMBER(step, A_QUESTION) NUMBER(position, ANY_NUMBER)
    STRING(verdict) // "chosen", "right" or "wrong"
    STRING(text) STRING(reason))

// Every label and instruction that ever existed. None moves, so one order serves all steps.
TABLE(TABLE_ENTRIES, entries, EntryRow, BY_KEY("position"),
    NUMBER(position, ANY_NUMBER) NUMBER(id, ANY_NUMBER)
    STRING(kind) // "label", "instruction", "bundled", "debug" or "end"
    NUMBER(block, ANY_NUMBER) NUMBER(first_step, A_STEP) NUMBER(origin, AN_ENTRY)
    NUMBER(line, ANY_NUMBER))

TABLE(TABLE_REGISTERS, registers, RegisterRow, BY_KEY("id"),
    NUMBER(id, ANY_NUMBER) STRING(name)
    STRING(kind) // "virtual", "physical" or "slot"
    STRING(bank)
    // Where a physical one is stored, and a mask for each family.
    LIST(families, A_PHYSICAL) LIST(units, ANY_NUMBER))

TABLE(TABLE_CLASSES, classes, ClassRow, BY_KEY("id"),
    NUMBER(id, ANY_NUMBER) STRING(name) STRING(bank) LIST(allocatable, A_PHYSICAL)
    COLUMN(Numbers, subregisters, "parts", A_SUBREGISTER)
    NUMBER(width, ANY_NUMBER)) // in registers, where the target is an outline; else 0

TABLE(TABLE_SUBREGISTERS, parts, SubregisterRow, BY_KEY("id"),
    NUMBER(id, ANY_NUMBER) STRING(name) BITS(lanes))

TABLE(TABLE_MASKS, masks, MaskRow, BY_KEY("id"),
    NUMBER(id, ANY_NUMBER) STRING(name) LIST(clobbered, A_PHYSICAL))

TABLE(TABLE_OPCODES, opcodes, OpcodeRow, AS_WRITTEN(NULL),
    STRING(name)
    STRING(memory) // "none", "use", "def" or "unknown"
    NUMBER(flags, ANY_NUMBER)) // OpcodeFlags

// The interference graph that an allocator built at a step. An edge is listed at one end only.
TABLE(TABLE_EDGES, edges, EdgeRow, AS_WRITTEN("step, register"),
    NUMBER(step, A_STEP) REGISTER(A_VIRTUAL) LIST(neighbours, A_REGISTER))

// These four come from debug information.
TABLE(TABLE_SOURCES, sources, SourceRow, BY_KEY("id"),
    NUMBER(id, ANY_NUMBER) STRING(file) NUMBER(line, ANY_NUMBER) STRING(text))

TABLE(TABLE_LOCATIONS, locations, LocationRow, BY_KEY("entry"),
    NUMBER(entry, AN_ENTRY)
    // Ids in `sources`. source_load() passes over those that are none.
    NUMBER(source, ANY_NUMBER) NUMBER(caller, ANY_NUMBER))

TABLE(TABLE_VARIABLES, variables, VariableRow, BY_KEY("register, name"),
    REGISTER(A_REGISTER) STRING(name))

TABLE(TABLE_SYMBOLS, symbols, SymbolRow, BY_KEY("name"),
    STRING(name) STRING(demangled))

// Under --llvm, the instructions and labels that LLVM printed for the function in the end.
TABLE(TABLE_ASSEMBLY, assembly, AssemblyRow, BY_KEY("id"),
    NUMBER(id, ANY_NUMBER) STRING(text) STRING(comment)
    NUMBER(is_label, ANY_NUMBER)
    NUMBER(block, ANY_NUMBER) // 1 + LLVM's number for it
    STRING(file) NUMBER(line, ANY_NUMBER) STRING(quoted)) // its source line, and the text of that

// Not by its key, since a search would then read through the whole text of wide PHIs.
VERSIONED(TABLE_INSTRUCTIONS, instructions, InstructionRow, AS_WRITTEN("until, entry, since"), 1,
    NUMBER(entry, AN_ENTRY) STRING(opcode) STRING(text) STRING(brief) STRING(role)
    NUMBER(subject, A_REGISTER | OR_NONE) NUMBER(mask, A_MASK | OR_NONE)
    LIST(writes, A_REGISTER) LIST(reads, A_REGISTER)
    LIST(incoming, ANY_NUMBER) // a PHI's sources, each followed by its block
    // In step with `writes` and `reads`; see subregister_listed().
    COLUMN(Numbers, written_subregisters, "written_parts", A_SUBREGISTER)
    COLUMN(Numbers, read_subregisters, "read_parts", A_SUBREGISTER)
    // Of a move, in threes: a part of the result, a source, and a part of that.
    LIST(pieces, ANY_NUMBER)
    // See operands.h. `symbols` has a line for each text operand, and then the instruction's flags.
    LIST(operands, ANY_NUMBER) STRING(symbols) LIST(reference, ANY_NUMBER) NUMBER(traits, ANY_NUMBER))

VERSIONED(TABLE_BLOCKS, blocks, BlockRow, BY_KEY("until, block"), 1,
    NUMBER(block, A_BLOCK) STRING(name) NUMBER(label, AN_ENTRY) LIST(successors, A_BLOCK)
    LIST(live_ins, A_PHYSICAL))

// Brought up to date at step 0 and at the last step of each pass.
VERSIONED(TABLE_FREQUENCIES, frequencies, FrequencyRow, BY_KEY("until, block"), 1,
    NUMBER(block, A_BLOCK) NUMBER(loop_depth, A_COUNT) REAL(frequency, ANY_NUMBER))

VERSIONED(TABLE_VIRTUALS, virtuals, VirtualRow, BY_KEY("until, register"), 1,
    REGISTER(A_VIRTUAL) NUMBER(class, A_CLASS) NUMBER(parent, A_VIRTUAL | OR_NONE)
    NUMBER(merged_into, A_REGISTER | OR_NONE) NUMBER(assigned, A_PHYSICAL | OR_NONE)
    NUMBER(spill_slot, A_SPILL_SLOT | OR_NONE) REAL(weight, ANY_NUMBER)
    STRING(worklist) BITS(priority) STRING(stage))

VERSIONED(TABLE_SEGMENTS, segments, SegmentRow, BY_KEY("until, register, lanes, start_slot"), 3,
    REGISTER(A_REGISTER)
    BITS(lanes) // 0 in a main range
    NUMBER(start_slot, A_SLOT) NUMBER(end_slot, A_SLOT) NUMBER(def_slot, A_SLOT)
    NUMBER(units, ANY_NUMBER))

// While entries have LLVM's own slot indexes: the distance from one to the next, unless it is 16.
VERSIONED(TABLE_GAPS, gaps, GapRow, BY_KEY("until, entry"), 1,
    NUMBER(entry, AN_ENTRY) NUMBER(distance, ANY_NUMBER))

// The updater's memory SSA, during the memory-ssa pass alone. A state of memory goes by the entry
// that makes it; 0 is the state on entry.
VERSIONED(TABLE_ACCESSES, accesses, AccessRow, BY_KEY("until, entry"), 1,
    NUMBER(entry, AN_ENTRY)
    STRING(kind) // "use", "def", "phi" or "placeholder"
    NUMBER(number, ANY_NUMBER)
    NUMBER(state, AN_ENTRY) // that a use or a def reads; its own entry until that is found
    LIST(states, AN_ENTRY) LIST(predecessors, A_BLOCK)) // a phi's inputs

// The rest are not recorded. The SQL views need them, or a saved file does.

// The Fenwick tree of distances that a snapshot keeps, with a row for each step at which a node changes.
TABLE(TABLE_SLOT_COUNTS, slot_counts, SlotCountRow, BY_KEY("node, step"),
    NUMBER(node, ANY_NUMBER) NUMBER(step, A_STEP) NUMBER(count, ANY_NUMBER))

// Runs count from 1. `base` is the run that a what-if started from, and `step` where the run was
// left. All but the last of the others repeat the run's tables, for the view `runs`.
TABLE(TABLE_RUNS, stored_runs, RunRow, BY_KEY("run"),
    NUMBER(run, ANY_NUMBER) NUMBER(base, ANY_NUMBER) NUMBER(step, A_STEP)
    STRING(function) STRING(file) STRING(target) STRING(options) STRING(failure)
    NUMBER(last_step, A_STEP) NUMBER(instructions, A_COUNT) NUMBER(copies, A_COUNT)
    REAL(spills, A_COUNT | OR_NONE) REAL(reloads, A_COUNT | OR_NONE) REAL(copy_cost, ANY_NUMBER)
    REAL(spill_cost, ANY_NUMBER | OR_NONE) REAL(reload_cost, ANY_NUMBER | OR_NONE)
    NUMBER(observed, ANY_NUMBER)
    STRING(variant)) // how `try` had the input compiled again, as in "llvm 19"; or empty

TABLE(TABLE_SHOWN, stored_shown, ShownRow, AS_WRITTEN(NULL),
    NUMBER(run, ANY_NUMBER) NUMBER(step, A_STEP))

TABLE(TABLE_BOOKMARKS, stored_bookmarks, BookmarkRow, BY_KEY("run, step"),
    NUMBER(run, ANY_NUMBER) NUMBER(step, A_STEP) STRING(name) STRING(note))

TABLE(TABLE_BREAKPOINTS, stored_breakpoints, BreakpointRow, AS_WRITTEN(NULL), STRING(words))

// What the runs were made from. No string is NULL.
TABLE(TABLE_INPUT, stored_input, SavedInput, AS_WRITTEN(NULL),
    STRING(name) STRING(text)
    STRING(format)      // one that is read with no compiler; empty if no text was kept
    STRING(target)      // as --target named it
    STRING(description) // its text, if it is not built in
    NUMBER(lanes, ANY_NUMBER) NUMBER(register_count, ANY_NUMBER))

TABLE(TABLE_CHECKSUM, stored_checksum, ChecksumRow, AS_WRITTEN(NULL), BITS(sum))
// clang-format on
