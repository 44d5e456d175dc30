// Binary search: a critical edge (AArch64)
// The loop has two ways out, and the PHI after it merges them. See which edges get a block of
// their own, and the holes that leaves in the intervals.
// target: aarch64

long search(const int *sorted, long count, int wanted, long *probes) {
    long low = 0, high = count, tries = 0, found = count;
    while (low < high) {
        long middle = low + (high - low) / 2;
        tries++;
        if (sorted[middle] == wanted) {
            found = middle;
            break;
        }
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    *probes = tries;
    return found;
}
