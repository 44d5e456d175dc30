#!/bin/sh
# Stands for clang or llc, whichever it is called. The real one runs once, and what it printed is
# kept in the folder $KEPT. llc's verifier gets the same input apart, so that it adds no dump.
name=$(basename "$0")
tool=$name-$VERSION
kept=${KEPT:?}/$name
[ "$1" = --version ] && exec "$tool" --version
# With no watcher in llc, the log has every dump in full.
for argument; do
    shift
    case $argument in -load=*) ;; *) set -- "$@" "$argument" ;; esac
done
if [ -e "$kept.status" ]; then
    cat > /dev/null
else
    cat > "$kept.in"
    LD_PRELOAD=$BUFFER "$tool" "$@" < "$kept.in" > "$kept.out" 2> "$kept.log"
    status=$?
    if [ "$name" = llc ]; then
        for argument; do
            shift
            [ "$argument" = -print-after-all ] && argument=-verify-machineinstrs
            set -- "$@" "$argument"
        done
        "$tool" "$@" < "$kept.in" > "$KEPT/verifier.log" 2>&1 && touch "$KEPT/accepted"
    fi
    echo $status > "$kept.status"
fi
cat "$kept.out"
cat "$kept.log" >&2
exit "$(cat "$kept.status")"
