// Advice to the system on how to back the heap.
#pragma once

// For a short run that fills megabytes, where faults on small pages take a tenth of the time.
void prefer_large_pages(void);
