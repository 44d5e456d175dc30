#!/bin/sh
# Makes each sample's MIR from its source here. Needs clang-22 and llc-22.
# A source opens with a title line, an introduction and a "target:" line. A "stop-before:" line
# after that names an earlier pass of LLVM's, whose work is then left for passwalk.
set -eu
cd "$(dirname "$0")"

for source in *.c *.cpp; do
    target=$(sed -n 's|^// target: ||p' "$source")
    stop=$(sed -n 's|^// stop-before: ||p' "$source")
    flags=$(sed -n 's|^// \.lanes on$|-enable-subreg-liveness|p' "$source")
    {
        sed -n '/^\/\/ target:/q; s|^//|#|p' "$source"
        clang-22 --target="$target-linux-gnu" -O2 -nostdlibinc -ffreestanding -fno-ident \
            -fno-discard-value-names -fno-strict-aliasing -S -emit-llvm -o - "$source" |
            sed 's/,-[a-z0-9-]*//g' |
            llc-22 -O2 -relocation-model=pic -no-x86-call-frame-opt -simplify-mir \
                ${flags:+"$flags"} -stop-before="${stop:-phi-node-elimination}" -o -
    } > "../${source%.*}.mir"
done
