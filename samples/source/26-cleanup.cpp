// A landing pad (C++, x86-64)
// Either call may throw, and the handler needs to know how far it got. The PHI in the landing pad
// has its copies before the calls, as control never reaches the ends of those blocks.
// target: x86_64

int risky(int value);
void undo(int stage) noexcept;

extern "C" int cleanup(int value) {
    int stage = value;
    try {
        stage = risky(value);
        return risky(stage + 1);
    } catch (...) {
        undo(stage);
        return -1;
    }
}
