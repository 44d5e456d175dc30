// The answer to `origin`, which follows the step that is shown.
#pragma once

#include "tui/views/view.h"

// The arguments are find_origins()'s.
void origin_ask(Session *session, uint32_t reg, uint32_t subregister, uint32_t at);
