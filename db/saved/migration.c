// All that passwalk knows of version 1 of the format.
#include "db/saved/migration.h"

#include "engine/analysis/statistics.h"

// Version 1 has 0 for a count of spill code that no pass could have made yet.
static void clear_unknown_figures(Database *run) {
    bool observed = database_number(run, "SELECT observed FROM trace", 0, 0);
    KnownFigures known = {0};
    Query query = database_rows(run, TABLE_PASSES, "ORDER BY id", 0, 0);
    for (PassRow pass; query_row(&query, &pass); row_free(TABLE_PASSES, &pass)) {
        const char *stopped =
            "SELECT kind = 'failure' OR rule = 'cannot-run' FROM steps WHERE step = ?1";
        if (!database_number(run, stopped, pass.last_step, 0))
            known_figures_add(&known, pass.name, observed, !pass.id);
        if (!known.spill_code)
            database_number(run,
                            "UPDATE passes SET spills = NULL, reloads = NULL, spill_cost = NULL, "
                            "reload_cost = NULL WHERE id = ?1",
                            pass.id, 0);
        if (!known.rematerialised)
            database_number(run, "UPDATE passes SET rematerialised = NULL WHERE id = ?1", pass.id,
                            0);
    }
}

void migrate_run(Database *run, uint32_t version) {
    if (version > 1)
        return;
    clear_unknown_figures(run);
    make_up_operands(run);
}
