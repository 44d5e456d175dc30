-- Made after recording: one sort is cheaper than keeping an index up to date.
CREATE INDEX instructions_by_since ON instructions (since);
CREATE INDEX instructions_by_entry ON instructions (entry);
CREATE INDEX blocks_by_since ON blocks (since);
CREATE INDEX frequencies_by_since ON frequencies (since);
CREATE INDEX virtuals_by_since ON virtuals (since);
CREATE INDEX segments_by_since ON segments (since);
CREATE INDEX accesses_by_since ON accesses (since);
