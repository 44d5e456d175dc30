// Cleanups, handlers and a rethrow, round a frame too large for an instruction's offset.
int risky(int, char *);
extern int level;

struct Guard {
    int value;
    ~Guard() {
        level = value;
    }
};

int retry(int count, int sum) {
    char buffer[8192];
    while (count--) {
        try {
            Guard guard{sum};
            sum += risky(count, buffer);
        } catch (int thrown) {
            sum ^= thrown;
        } catch (...) {
            if (!sum)
                throw;
        }
    }
    return sum;
}
