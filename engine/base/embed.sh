#!/bin/sh
# Writes C source that holds the named files, as engine/base/embedded.h describes.
set -eu

echo '#include "engine/base/embedded.h"'
number=0
for path in "$@"; do
    echo "static const char file${number}[] = \"\""
    # Not in a pipeline, where its failure would go unnoticed.
    bytes=$(od -An -v -to1 "$path")
    printf '%s\n' "$bytes" | sed 's/ *$//; s/  */\\/g; s/.*/"&"/'
    echo ';'
    number=$((number + 1))
done
echo 'const EmbeddedFile embedded_files[] = {'
number=0
for path in "$@"; do
    echo "{\"$path\", file$number, sizeof file$number - 1},"
    number=$((number + 1))
done
echo '{0}};'
