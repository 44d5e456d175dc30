-- What a session has besides the tables of its runs. Runs count from 1.

CREATE TABLE stored_shown (run INTEGER, step INTEGER);

-- `base` is the run that a what-if started from, and `step` where the run was left. The other
-- columns repeat the run's own tables, for the view `runs`.
CREATE TABLE stored_runs (
    run INTEGER PRIMARY KEY, base INTEGER, step INTEGER, function TEXT, file TEXT, target TEXT,
    options TEXT, failure TEXT, last_step INTEGER, instructions INTEGER, copies INTEGER,
    spills INTEGER, reloads INTEGER, copy_cost REAL, spill_cost REAL, reload_cost REAL,
    observed INTEGER
);

CREATE TABLE stored_bookmarks (
    run INTEGER, step INTEGER, name TEXT, note TEXT,
    PRIMARY KEY (run, step)
) WITHOUT ROWID;
