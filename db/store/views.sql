-- The views that users query, described in docs/reference/sql.md. They are a permanent interface:
-- views and columns may be added, but none renamed or removed. Those named raw_* are not part of it.
--
-- They stand on the stored_* tables of tables.h, and on a view raw_T of the shown run's rows for each
-- other table T. A saved file holds them too, so they use only what every SQLite client has.

CREATE VIEW shown AS SELECT run, step FROM stored_shown;

CREATE VIEW runs AS
SELECT run, nullif(base, run) AS base_run, function, file, target, options,
       nullif(failure, '') AS failure, last_step, instructions, copies, spills, reloads,
       copy_cost, spill_cost, reload_cost, observed
FROM stored_runs;

CREATE VIEW bookmarks AS
SELECT run, step, nullif(name, '') AS name, nullif(note, '') AS note FROM stored_bookmarks;

-- The steps

CREATE VIEW passes AS
SELECT name AS pass, first_step, last_step, instructions, phis, copies, spills, reloads,
       rematerialised, copy_cost, spill_cost, reload_cost
FROM raw_passes;

CREATE VIEW steps AS
SELECT step, (SELECT name FROM raw_passes WHERE id = s.pass) AS pass, kind, rule,
       (SELECT name FROM raw_registers WHERE id = json_extract(s.registers, '$[0]')) AS register,
       text
FROM raw_steps AS s;

CREATE VIEW step_registers AS
SELECT s.step, (SELECT name FROM raw_registers WHERE id = each.value) AS register
FROM raw_steps AS s, json_each(s.registers) AS each;

CREATE VIEW causes AS
SELECT step, kind AS decision, (SELECT name FROM raw_registers WHERE id = d.register) AS register,
       (SELECT name FROM raw_registers WHERE id = d.other) AS other,
       nullif(cause_step, 0) AS cause_step, own, rival
FROM raw_decisions AS d;

CREATE VIEW step_details AS SELECT step, position + 1 AS line, kind, text FROM raw_details;

-- Every step

-- An entry's slot number at some step is the sum of the nodes of slot_counts, a Fenwick
-- tree with versions, that its position selects: one for each bit that is set.
CREATE VIEW raw_nodes AS
SELECT e.id AS entry, e.position >> bit.value << bit.value AS node
FROM raw_entries AS e
CROSS JOIN json_each('[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23]') AS bit
WHERE e.position >> bit.value & 1;

CREATE VIEW raw_instruction_history AS
SELECT i.*, e.position, e.kind, e.first_step,
       (SELECT name FROM raw_registers WHERE id = i.subject) AS subject_name
FROM raw_instructions AS i CROSS JOIN raw_entries AS e ON e.id = i.entry;

CREATE VIEW raw_block_names AS SELECT block, name, max(until) FROM raw_blocks GROUP BY block;

CREATE VIEW instruction_history AS
SELECT i.since, i.until,
       CASE i.kind WHEN 'debug' THEN NULL ELSE (
           SELECT coalesce(sum((SELECT count FROM raw_slot_counts
                                WHERE node = n.node AND step <= i.since ORDER BY step DESC)), 0)
           FROM raw_nodes AS n WHERE n.entry = i.entry) - 16 * (i.kind = 'bundled') END AS slot,
       b.name AS block, i.opcode, i.text, i.role, i.subject_name AS subject, i.first_step,
       i.entry AS identity
FROM raw_instruction_history AS i CROSS JOIN raw_entries AS e ON e.position = i.position
LEFT JOIN raw_block_names AS b ON b.block = e.block
WHERE i.kind NOT IN ('label', 'end');

CREATE VIEW raw_segment_history AS
SELECT s.since, s.until, r.name AS register, r.kind,
       (SELECT coalesce(sum((SELECT count FROM raw_slot_counts
                             WHERE node = n.node AND step <= s.since ORDER BY step DESC)), 0)
        FROM raw_nodes AS n WHERE n.entry = s.start_slot >> 2) AS start_slot,
       (SELECT coalesce(sum((SELECT count FROM raw_slot_counts
                             WHERE node = n.node AND step <= s.since ORDER BY step DESC)), 0)
        FROM raw_nodes AS n WHERE n.entry = s.end_slot >> 2) AS end_slot,
       (SELECT coalesce(sum((SELECT count FROM raw_slot_counts
                             WHERE node = n.node AND step <= s.since ORDER BY step DESC)), 0)
        FROM raw_nodes AS n WHERE n.entry = s.def_slot >> 2) AS def_slot,
       substr('Berd', (s.start_slot & 3) + 1, 1) AS start_letter,
       substr('Berd', (s.end_slot & 3) + 1, 1) AS end_letter,
       substr('Berd', (s.def_slot & 3) + 1, 1) AS def_letter
FROM raw_segments AS s CROSS JOIN raw_registers AS r ON r.id = s.register
WHERE s.lanes = 0;

CREATE VIEW interval_history AS
SELECT since, until, register, kind,
       '[' || start_slot || start_letter || ',' || end_slot || end_letter || ')' AS segment,
       CASE kind WHEN 'virtual' THEN def_slot || def_letter END AS def, start_slot, end_slot
FROM raw_segment_history;

CREATE VIEW assignment_history AS
SELECT since, until, (SELECT name FROM raw_registers WHERE id = v.register) AS register,
       (SELECT nullif(name, '') FROM raw_classes WHERE id = v.class) AS class,
       (SELECT name FROM raw_registers WHERE id = v.assigned) AS assigned,
       (SELECT name FROM raw_registers WHERE id = v.spill_slot) AS spill_slot,
       weight,
       (SELECT name FROM raw_registers WHERE id = v.parent) AS parent,
       (SELECT name FROM raw_registers WHERE id = v.merged_into) AS merged_into,
       nullif(worklist, '') AS worklist, nullif(stage, '') AS stage
FROM raw_virtuals AS v;

-- The step shown

-- Labels too. A bundled instruction has the slot of its bundle's first.
CREATE VIEW raw_slots AS
SELECT e.id AS entry, i.until, e.position,
       16 * (sum(e.kind NOT IN ('debug', 'bundled')) OVER (ORDER BY e.position) - 1) +
       coalesce(sum(g.extra) OVER (ORDER BY e.position), 0) - coalesce(g.extra, 0) AS slot
FROM raw_instructions AS i CROSS JOIN raw_entries AS e ON e.id = i.entry
LEFT JOIN (SELECT entry, distance - 16 AS extra FROM raw_gaps, shown
           WHERE since <= step AND step < until GROUP BY entry) AS g ON g.entry = e.id
WHERE i.until > (SELECT step FROM shown) AND +i.since <= (SELECT step FROM shown);

CREATE VIEW raw_shown_blocks AS
SELECT b.block AS id, b.name, b.successors, s.slot, f.loop_depth, f.frequency
FROM raw_blocks AS b JOIN raw_slots AS s ON s.entry = b.label
LEFT JOIN (SELECT block, loop_depth, frequency FROM raw_frequencies, shown
           WHERE since <= step AND step < until GROUP BY block) AS f ON f.block = b.block
WHERE b.until > (SELECT step FROM shown) AND +b.since <= (SELECT step FROM shown);

CREATE VIEW blocks AS
SELECT name AS block, slot AS start_slot,
       lead(slot, 1, (SELECT max(slot) FROM raw_slots)) OVER (ORDER BY slot) AS end_slot,
       loop_depth, frequency
FROM raw_shown_blocks;

CREATE VIEW edges AS
SELECT b.name AS block, n.name AS successor
FROM raw_blocks AS b CROSS JOIN json_each(b.successors) AS each
LEFT JOIN raw_block_names AS n ON n.block = each.value
WHERE b.until > (SELECT step FROM shown) AND +b.since <= (SELECT step FROM shown);

CREATE VIEW raw_shown_instructions AS
SELECT CASE i.kind WHEN 'debug' THEN NULL ELSE s.slot END AS slot, i.*
FROM raw_slots AS s
CROSS JOIN raw_instruction_history AS i ON i.until = s.until AND i.entry = s.entry
WHERE i.kind NOT IN ('label', 'end');

CREATE VIEW instructions AS
SELECT i.slot, b.name AS block, i.opcode, i.text, i.role, i.subject_name AS subject, i.first_step,
       i.entry AS identity
FROM raw_shown_instructions AS i CROSS JOIN raw_entries AS e ON e.position = i.position
LEFT JOIN raw_block_names AS b ON b.block = e.block
ORDER BY i.position LIMIT -1;

CREATE VIEW operands AS
SELECT i.slot, r.name AS register, r.kind, 'write' AS access
FROM raw_shown_instructions AS i CROSS JOIN json_each(i.writes) AS each
CROSS JOIN raw_registers AS r ON r.id = each.value
UNION
SELECT i.slot, r.name, r.kind, 'read'
FROM raw_shown_instructions AS i CROSS JOIN json_each(i.reads) AS each
CROSS JOIN raw_registers AS r ON r.id = each.value;

-- A point is a slot number plus 0 to 3 for its letter. Every value has a segment that starts at
-- its def, so a value's number is the rank of that def.
CREATE VIEW raw_points AS
WITH slots AS (SELECT entry, slot FROM raw_slots)
SELECT s.register AS id, s.lanes,
       starts.slot + (s.start_slot & 3) AS start_point, ends.slot + (s.end_slot & 3) AS end_point,
       defs.slot + (s.def_slot & 3) AS def_point, s.def_slot >> 2 AS def_entry,
       dense_rank() OVER (PARTITION BY s.register, s.lanes
                          ORDER BY defs.slot + (s.def_slot & 3)) - 1 AS value
FROM raw_segments AS s
CROSS JOIN slots AS starts ON starts.entry = s.start_slot >> 2
CROSS JOIN slots AS ends ON ends.entry = s.end_slot >> 2
CROSS JOIN slots AS defs ON defs.entry = s.def_slot >> 2
WHERE s.until > (SELECT step FROM shown) AND +s.since <= (SELECT step FROM shown);

CREATE VIEW raw_shown_segments AS
SELECT r.name AS register, r.kind,
       '[' || (start_point & -4) || substr('Berd', (start_point & 3) + 1, 1) ||
       ',' || (end_point & -4) || substr('Berd', (end_point & 3) + 1, 1) ||
       CASE r.kind WHEN 'virtual' THEN ':' || value ELSE '' END || ')' AS segment,
       CASE r.kind WHEN 'virtual' THEN value END AS value,
       start_point & -4 AS start_slot, end_point & -4 AS end_slot, start_point, end_point,
       def_point, def_entry, lanes
FROM raw_points AS p CROSS JOIN raw_registers AS r ON r.id = p.id
ORDER BY p.id, lanes, start_point LIMIT -1;

CREATE VIEW intervals AS
SELECT register, kind, segment, value, start_slot, end_slot, start_point, end_point
FROM raw_shown_segments WHERE lanes = 0;

CREATE VIEW subranges AS
SELECT register, lanes, segment, value, start_slot, end_slot, start_point, end_point
FROM raw_shown_segments WHERE lanes != 0;

CREATE VIEW value_numbers AS
SELECT register, value, start_slot || substr('Berd', (def_point & 3) + 1, 1) AS def,
       start_slot AS slot, def_point & 3 = 0 AS is_phi,
       (SELECT text FROM raw_instructions
        WHERE entry = def_entry AND until > (SELECT step FROM shown) ORDER BY until) AS text
FROM raw_shown_segments WHERE lanes = 0 AND kind = 'virtual' AND start_point = def_point;

CREATE VIEW assignments AS
SELECT register, class, assigned, spill_slot, weight, parent, merged_into, worklist, stage
FROM assignment_history
WHERE until > (SELECT step FROM shown) AND +since <= (SELECT step FROM shown)
LIMIT -1;
