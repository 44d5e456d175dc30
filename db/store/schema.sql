-- One run of the passes over one function. docs/traces.md explains each column.
--
-- A table with `since` and `until` holds every version of its things. The state at step N is the
-- rows with since <= N AND N < until. A row is written when it ends, which is the key's order.
-- A slot is 4 * entry + 0, 1, 2 or 3 for B, e, r or d. A list is a JSON array of numbers.
-- Registers, classes, parts, masks and instructions are numbered from 1, so 0 means "none".

PRAGMA application_id = 0x70776462; -- "pwdb"
PRAGMA user_version = 1;

CREATE TABLE trace (
    function TEXT, file TEXT, target TEXT, options TEXT, introduction TEXT, notices TEXT,
    failure TEXT, last_step INTEGER, observed INTEGER
);

CREATE TABLE passes (
    id INTEGER PRIMARY KEY, name TEXT, summary TEXT, first_step INTEGER, last_step INTEGER,
    instructions INTEGER, phis INTEGER, copies INTEGER, spills INTEGER, reloads INTEGER,
    rematerialised INTEGER, copy_cost REAL, spill_cost REAL, reload_cost REAL, unchanged TEXT
);

CREATE TABLE steps (
    step INTEGER PRIMARY KEY, pass INTEGER, kind TEXT, rule TEXT, text TEXT, registers TEXT,
    entries TEXT
);

CREATE TABLE details (
    step INTEGER, position INTEGER, kind TEXT, text TEXT,
    PRIMARY KEY (step, position)
) WITHOUT ROWID;

-- A step's decision as the quiz asks for it, in terms of the step before.
CREATE TABLE questions (
    step INTEGER PRIMARY KEY, form TEXT, text TEXT, registers TEXT, entries TEXT
);

CREATE TABLE answers (
    step INTEGER, position INTEGER, verdict TEXT, text TEXT, reason TEXT,
    PRIMARY KEY (step, position)
) WITHOUT ROWID;

-- Every label and instruction that ever existed. None moves, so one order serves all steps.
CREATE TABLE entries (
    position INTEGER PRIMARY KEY, id INTEGER, kind TEXT, block INTEGER, first_step INTEGER,
    origin INTEGER, line INTEGER
);

CREATE TABLE registers (
    id INTEGER PRIMARY KEY, name TEXT, kind TEXT, bank TEXT, families TEXT, units TEXT
);

CREATE TABLE classes (id INTEGER PRIMARY KEY, name TEXT, bank TEXT, allocatable TEXT, parts TEXT);

CREATE TABLE parts (id INTEGER PRIMARY KEY, name TEXT, lanes INTEGER);

CREATE TABLE masks (id INTEGER PRIMARY KEY, name TEXT, clobbered TEXT);

CREATE TABLE opcodes (name TEXT, memory TEXT);

-- From debug information. `source` and `caller` are ids in `sources`.
CREATE TABLE sources (id INTEGER PRIMARY KEY, file TEXT, line INTEGER, text TEXT);

CREATE TABLE locations (entry INTEGER PRIMARY KEY, source INTEGER, caller INTEGER);

CREATE TABLE variables (register INTEGER, name TEXT, PRIMARY KEY (register, name)) WITHOUT ROWID;

CREATE TABLE symbols (name TEXT PRIMARY KEY, demangled TEXT) WITHOUT ROWID;

-- With a rowid, since a search would otherwise read through the whole text of wide PHIs.
CREATE TABLE instructions (
    until INTEGER, entry INTEGER, since INTEGER, opcode TEXT, text TEXT, brief TEXT, role TEXT,
    subject INTEGER, mask INTEGER, writes TEXT, reads TEXT, incoming TEXT,
    written_parts TEXT, read_parts TEXT, pieces TEXT,
    PRIMARY KEY (until, entry, since)
);

CREATE TABLE blocks (
    until INTEGER, block INTEGER, since INTEGER, name TEXT, label INTEGER, successors TEXT,
    live_ins TEXT,
    PRIMARY KEY (until, block)
) WITHOUT ROWID;

-- Brought up to date at step 0 and at the last step of each pass.
CREATE TABLE frequencies (
    until INTEGER, block INTEGER, since INTEGER, loop_depth INTEGER, frequency REAL,
    PRIMARY KEY (until, block)
) WITHOUT ROWID;

CREATE TABLE virtuals (
    until INTEGER, register INTEGER, since INTEGER, class INTEGER, parent INTEGER,
    merged_into INTEGER, assigned INTEGER, spill_slot INTEGER, weight REAL, worklist TEXT,
    priority INTEGER, stage TEXT,
    PRIMARY KEY (until, register)
) WITHOUT ROWID;

CREATE TABLE segments (
    until INTEGER, register INTEGER, lanes INTEGER, start_slot INTEGER, since INTEGER,
    end_slot INTEGER, def_slot INTEGER, units INTEGER,
    PRIMARY KEY (until, register, lanes, start_slot)
) WITHOUT ROWID;

-- The updater's memory SSA, during the memory-ssa pass alone.
CREATE TABLE accesses (
    until INTEGER, entry INTEGER, since INTEGER, kind TEXT, number INTEGER, state INTEGER,
    states TEXT, predecessors TEXT,
    PRIMARY KEY (until, entry)
) WITHOUT ROWID;
