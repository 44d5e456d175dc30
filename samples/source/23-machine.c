// A bytecode loop: jump table and calls (RISC-V)
// A switch in a loop makes PHIs with many sources. The calls destroy most registers, so what
// lives across them competes for the few that are preserved.
// target: riscv64

long input(void);
void output(long value);

long machine(const unsigned char *code) {
    long top = 0, under = 0;
    for (;;) {
        switch (*code++) {
        case 0:
            return top;
        case 1:
            under = top;
            top = input();
            break;
        case 2:
            output(top);
            break;
        case 3:
            top += under;
            break;
        case 4: {
            long swapped = top;
            top = under;
            under = swapped;
            break;
        }
        case 5:
            code -= top ? *code : -1;
            break;
        }
    }
}
