#include "db/query/origins.h"

#include "db/snapshot/lanes.h"
#include "engine/analysis/pieces.h"

#include <string.h>

// A search for the defs of some lanes, upward from just above a position.
typedef struct Probe {
    uint32_t below;
    uint64_t lanes;
} Probe;

typedef struct BlockFacts {
    Numbers predecessors;
    uint32_t end;      // the position after its last
    uint64_t searched; // the lanes that the current search has sought from its end
} BlockFacts;

typedef struct Finder {
    const Snapshot *snapshot;
    const Trace *trace;
    BlockFacts *blocks;
    uint32_t entry_block;
    VECTOR(Probe) probes;
    MovePieces pieces;
    Origins found;      // the sources of one row
    uint32_t sightings; // of defs, even those that were in the list already
} Finder;

static void map_blocks(Finder *finder) {
    const Trace *trace = finder->trace;
    finder->blocks = memory_allocate(trace->block_count, sizeof(BlockFacts));
    for (uint32_t position = trace->entries.count - 1, end = position; position--;) {
        if (!trace->entries.items[position].label || !snapshot_line(finder->snapshot, position))
            continue;
        uint32_t block = finder->entry_block = trace->entries.items[position].row.block;
        finder->blocks[block].end = end;
        end = position;
        vector_each (uint32_t, successor, &finder->snapshot->blocks[block].successors)
            vector_push(&finder->blocks[*successor].predecessors, block);
    }
}

// Defs

// A physical register's units stand for its lanes, with a share of the bits for each family.
static uint64_t shared_units(const Trace *trace, uint32_t reg, uint32_t other) {
    const RegisterRow *own = &trace->registers.items[reg].row;
    const RegisterRow *theirs = &trace->registers.items[other].row;
    uint64_t shared = 0;
    for (uint32_t mine = 0; mine < own->families.count; mine++)
        for (uint32_t index = 0; index < theirs->families.count; index++)
            if (own->families.items[mine] == theirs->families.items[index])
                shared |= (uint64_t)(own->units.items[mine] & theirs->units.items[index])
                          << mine * 64 / own->families.count;
    return shared;
}

static uint64_t lanes_sought(const Finder *finder, Origin sought) {
    return register_kind(finder->trace, sought.reg) == REGISTER_PHYSICAL
               ? shared_units(finder->trace, sought.reg, sought.reg)
               : subregister_lanes(finder->snapshot, sought.reg, sought.subregister);
}

static void add_found(Finder *finder, Origin origin, uint32_t position, OriginEnd end) {
    origin.position = position;
    origin.end = end;
    finder->sightings++;
    vector_each (const Origin, earlier, &finder->found)
        if (earlier->position == position && earlier->reg == origin.reg &&
            earlier->subregister == origin.subregister && earlier->edge == origin.edge)
            return;
    if (finder->found.count <= MOST_ORIGINS)
        vector_push(&finder->found, origin);
}

// Returns the lanes that are still to be found above the line. A KILL moves nothing, and a write
// after the first may only say that the rest of a wider register lives on.
static uint64_t pass_physical(Finder *finder, Origin sought, uint32_t position, uint64_t lanes) {
    const Trace *trace = finder->trace;
    const InstructionRow *line = snapshot_line(finder->snapshot, position);
    if (!strcmp(line->opcode, "KILL"))
        return lanes;
    Origin def = sought;
    vector_each (const uint32_t, written, &line->writes) {
        uint64_t shared = shared_units(trace, sought.reg, *written) & lanes;
        if (!shared || (written != line->writes.items && numbers_contain(&line->reads, *written) &&
                        shared_units(trace, *written, line->writes.items[0])))
            continue;
        if (lanes & ~shared || (written == line->writes.items && line->pieces.count))
            def.reg = *written;
        add_found(finder, def, position, ORIGIN_GOES_ON);
        lanes &= ~shared;
    }
    if (!lanes || !line->mask ||
        !numbers_contain(&trace->masks.items[line->mask].clobbered, sought.reg))
        return lanes;
    add_found(finder, sought, position, ORIGIN_CLOBBERED);
    return 0;
}

// The same for a virtual register or a slot. A def that reads nothing abandons the other lanes.
static uint64_t pass_virtual(Finder *finder, Origin sought, uint32_t position, uint64_t lanes) {
    const InstructionRow *line = snapshot_line(finder->snapshot, position);
    bool keeps_the_rest = true;
    for (uint32_t index = 0; index < line->writes.count; index++) {
        if (line->writes.items[index] != sought.reg)
            continue;
        uint32_t subregister = subregister_listed(&line->written_subregisters, index);
        uint64_t written = subregister_lanes(finder->snapshot, sought.reg, subregister);
        Origin def = sought;
        if (subregister && (!sought.subregister || lanes_sought(finder, sought) & ~written))
            def.subregister = subregister;
        if (written & lanes)
            add_found(finder, def, position, ORIGIN_GOES_ON);
        lanes &= ~written;
        keeps_the_rest &= numbers_contain(&line->reads, sought.reg);
    }
    return keeps_the_rest ? lanes : 0;
}

static uint64_t pass_line(Finder *finder, Origin sought, uint32_t position, uint64_t lanes) {
    return register_kind(finder->trace, sought.reg) == REGISTER_PHYSICAL
               ? pass_physical(finder, sought, position, lanes)
               : pass_virtual(finder, sought, position, lanes);
}

static void leave_block(Finder *finder, Origin sought, uint32_t block, uint64_t lanes) {
    if (block == finder->entry_block &&
        register_kind(finder->trace, sought.reg) == REGISTER_PHYSICAL)
        add_found(finder, sought, NOWHERE, ORIGIN_INCOMING);
    vector_each (uint32_t, predecessor, &finder->blocks[block].predecessors) {
        BlockFacts *from = &finder->blocks[*predecessor];
        if (lanes & ~from->searched)
            vector_push(&finder->probes, (Probe){from->end, lanes & ~from->searched});
        from->searched |= lanes;
    }
}

// Adds the defs that reach the top of the position `below`.
static void find_defs(Finder *finder, Origin sought, uint32_t below) {
    uint32_t before = finder->sightings;
    for (uint32_t block = 0; block < finder->trace->block_count; block++)
        finder->blocks[block].searched = 0;
    vector_push(&finder->probes, (Probe){below, lanes_sought(finder, sought)});
    while (finder->probes.count) {
        Probe probe = vector_pop(&finder->probes);
        while (probe.lanes && probe.below--) {
            const TraceEntry *entry = &finder->trace->entries.items[probe.below];
            if (!snapshot_line(finder->snapshot, probe.below))
                continue;
            if (entry->label) {
                leave_block(finder, sought, entry->row.block, probe.lanes);
                break;
            }
            probe.lanes = pass_line(finder, sought, probe.below, probe.lanes);
        }
    }
    if (finder->sightings == before)
        add_found(finder, sought, NOWHERE, ORIGIN_UNDEFINED);
}

// Sources

static void read_pieces(Finder *finder, const InstructionRow *line) {
    const uint32_t *numbers = line->pieces.items;
    finder->pieces.count = 0;
    for (uint32_t at = 0; at + 2 < line->pieces.count; at += 3)
        if (numbers[at + 1] < finder->trace->registers.count)
            vector_push(&finder->pieces,
                        (MovePiece){numbers[at],
                                    trace_subregister(finder->trace, numbers[at]).lanes,
                                    numbers[at + 1], numbers[at + 2]});
}

static OriginEnd follow_piece(Finder *finder, const Origin *origin, const MovePiece *piece,
                              uint32_t subregister, uint32_t edge) {
    Hop hop = hop_back(piece, 1, subregister, trace_subregister(finder->trace, subregister).lanes);
    if (hop.kind != HOP_SOURCE)
        return ORIGIN_COMPOSED;
    bool virtual = register_kind(finder->trace, piece->source) == REGISTER_VIRTUAL;
    Origin source = {
        .reg = piece->source, .subregister = virtual ? hop.subregister : 0, .edge = edge};
    if (!source.reg)
        add_found(finder, source, NOWHERE, ORIGIN_UNDEFINED);
    else if (source.subregister && source.subregister != piece->source_subregister &&
             !numbers_contain(register_subregisters(finder->snapshot, source.reg),
                              source.subregister))
        return ORIGIN_NO_SUCH_SUBREGISTER;
    else
        find_defs(finder, source, edge == NOWHERE ? origin->position : finder->blocks[edge].end);
    return ORIGIN_GOES_ON;
}

// Lists the row's sources in `found`, or says why it has none.
static OriginEnd follow(Finder *finder, const Origin *origin) {
    const InstructionRow *line = snapshot_line(finder->snapshot, origin->position);
    read_pieces(finder, line);
    const MovePieces *pieces = &finder->pieces;
    if (!pieces->count || line->writes.items[0] != origin->reg)
        return strcmp(line->opcode, "IMPLICIT_DEF") ? ORIGIN_COMPUTED : ORIGIN_UNDEFINED;
    OriginEnd end = ORIGIN_GOES_ON;
    if (line->incoming.count == 2 * pieces->count) {
        for (uint32_t edge = 0; !end && edge < pieces->count; edge++)
            end = follow_piece(finder, origin, &pieces->items[edge], origin->subregister,
                               line->incoming.items[2 * edge + 1]);
        return end;
    }
    uint64_t lanes = trace_subregister(finder->trace, origin->subregister).lanes;
    Hop hop = hop_back(pieces->items, pieces->count, origin->subregister, lanes);
    if (hop.kind != HOP_SEVERAL)
        return hop.piece ? follow_piece(finder, origin, hop.piece, origin->subregister, NOWHERE)
                         : ORIGIN_UNWRITTEN;
    vector_each (const MovePiece, piece, pieces)
        if (!end && piece->lanes & lanes)
            end = follow_piece(finder, origin, piece,
                               piece->subregister ? piece->subregister : origin->subregister,
                               NOWHERE);
    return end;
}

// The tree

static bool is_listed(const Origins *origins, const Origin *origin) {
    vector_each (const Origin, earlier, origins)
        if (earlier->position == origin->position && earlier->reg == origin->reg &&
            earlier->subregister == origin->subregister)
            return true;
    return false;
}

static void push_found(Finder *finder, Origins *waiting, const Origin *parent) {
    uint32_t count = finder->found.count;
    while (finder->found.count) {
        Origin source = vector_pop(&finder->found);
        source.opens_branch = count > 1;
        source.depth = parent->depth + source.opens_branch;
        source.in_last_branch =
            source.opens_branch ? finder->found.count == count - 1 : parent->in_last_branch;
        vector_push(waiting, source);
    }
}

bool find_origins(const Snapshot *snapshot, uint32_t reg, uint32_t subregister, uint32_t at,
                  Origins *origins) {
    Finder finder = {.snapshot = snapshot, .trace = snapshot->trace};
    Origin root = {.reg = reg, .subregister = subregister, .edge = NOWHERE};
    OWNED Origins waiting = {0};
    map_blocks(&finder);
    if (at != NOWHERE)
        find_defs(&finder, root, at + 1);
    for (uint32_t position = 0; at == NOWHERE && position < finder.trace->entries.count; position++)
        if (snapshot_line(snapshot, position) && snapshot->lines[position].writes.count)
            pass_line(&finder, root, position, lanes_sought(&finder, root));
    push_found(&finder, &waiting, &root);
    for (origins->count = 0; waiting.count && origins->count < MOST_ORIGINS;) {
        Origin origin = vector_pop(&waiting);
        if (!origin.end)
            origin.end = follow(&finder, &origin);
        if (!origin.end && is_listed(origins, &origin))
            origin.end = ORIGIN_SEEN;
        if (origin.end)
            finder.found.count = 0;
        vector_push(origins, origin);
        push_found(&finder, &waiting, &origin);
    }
    bool complete = !waiting.count;
    for (uint32_t block = 0; block < finder.trace->block_count; block++)
        vector_free(&finder.blocks[block].predecessors);
    free(finder.blocks);
    vector_free(&finder.probes);
    vector_free(&finder.pieces);
    vector_free(&finder.found);
    return complete;
}

static bool is_version_of(const char *version, const char *name) {
    if (!string_starts_with(version, name) || version[strlen(name)] != '.')
        return false;
    const char *number = version + strlen(name) + 1;
    return *number && !number[strspn(number, "0123456789")];
}

bool print_versions(Text *text, const Snapshot *snapshot, uint32_t reg) {
    enum { MOST_VERSIONS = 8 };
    const Trace *trace = snapshot->trace;
    OWNED Bits versions = {0};
    for (uint32_t position = 0; position < trace->entries.count; position++)
        vector_each (const uint32_t, written, &snapshot->lines[position].writes)
            if (is_version_of(register_name(trace, *written), register_name(trace, reg)))
                bits_add(&versions, *written);
    // The input may have such names of its own.
    Query query =
        database_query(trace->database, "SELECT register FROM virtuals WHERE since = 0", 0, 0);
    for (uint32_t given; query_number(&query, &given);)
        if (bits_has(&versions, given))
            bits_remove(&versions, given);
    uint32_t count = 0;
    bits_each (version, &versions)
        if (count++ < MOST_VERSIONS)
            text_format(text, "%s%s", count > 1 ? ", " : "", register_name(trace, version));
    if (count > MOST_VERSIONS)
        text_format(text, " and %u more", count - MOST_VERSIONS);
    return count;
}
