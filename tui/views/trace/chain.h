// The answers to `why` and `history`.
#pragma once

#include "db/query/why/chain.h"
#include "tui/views/view.h"

// The shown run's, built when it is first wanted.
const Chronicle *session_chronicle(Session *session);
// Gives the view a new chain, which is to be filled.
Chain *chain_begin(Session *session, const View *view);
