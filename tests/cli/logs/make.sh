#!/bin/sh
# Makes these logs anew from the samples' sources. Needs clang and llc of LLVM 14 and 22.
set -eu
cd "$(dirname "$0")"

# log NAME VERSION TRIPLE SOURCE PASSES [FLAG]
log() {
    "clang-$2" --target="$3" -O2 -fno-strict-aliasing -fno-discard-value-names -S -emit-llvm \
        ${6:+"$6"} -fdebug-compilation-dir=. "../../../samples/source/$4" -o - |
        "llc-$2" -O2 -print-after="$5" -o /dev/null 2> "$1.log"
}

log pressure 22 x86_64-linux-gnu 25-pressure.c "x86-isel,opt-phis,machine-sink,peephole-opt,\
unreachable-mbb-elimination,livevars,phi-node-elimination,twoaddressinstruction,\
register-coalescer,machine-scheduler,greedy,virtregrewriter,prologepilog,branch-folder,\
postrapseudos,block-placement"
log gcd-arm 14 armv7-linux-gnueabihf 20-gcd.c \
    finalize-isel,phi-node-elimination,simple-register-coalescing,greedy,virtregrewriter,if-converter
log gcd-debug 22 x86_64-linux-gnu 20-gcd.c x86-isel,machine-scheduler,greedy,virtregrewriter -g

# What --llvm reads: the dumps, and between them the lines of the watcher that `make` builds.
clang-22 --target=x86_64-linux-gnu -O2 -g -fno-strict-aliasing -fdebug-compilation-dir=. -S \
    -emit-llvm evictions.c -o - |
    PASSWALK_WATCHER=decisions llc-22 -O2 -load=../../../build/watcher.so -o /dev/null \
        -print-after=finalize-isel,phi-node-elimination,register-coalescer,machine-scheduler \
        -print-after=greedy,virtregrewriter,stack-slot-coloring,prologepilog 2> watched.log
