// What happens when memory runs out.
#pragma once

// The engine's own aborts. A program defines one in its place, to tidy up and say why it ends.
_Noreturn void memory_exhausted(void);
