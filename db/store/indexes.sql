-- Made after recording: one sort is cheaper than keeping an index up to date.
-- The later columns spare a search the visit to the table.
CREATE INDEX instructions_by_since ON instructions (since, until, entry);
CREATE INDEX instructions_by_entry ON instructions (entry, since, until);
CREATE INDEX blocks_by_since ON blocks (since);
CREATE INDEX frequencies_by_since ON frequencies (since);
CREATE INDEX virtuals_by_since ON virtuals (since);
CREATE INDEX segments_by_since ON segments (since, end_slot, def_slot, units);
CREATE INDEX accesses_by_since ON accesses (since);
CREATE INDEX gaps_by_since ON gaps (since);
