#!/bin/sh
# The oracle of slurm_test.c: the lines 7, 19 and 33 must stay. It logs the node of each call in
# $HERE/calls, and during call N runs $HERE/at-N, if there is one.
echo "${SLURMD_NODENAME:-head}" >>"$HERE/calls"
event=$HERE/at-$(wc -l <"$HERE/calls")
if mv "$event" "$event.done" 2>/dev/null; then sh "$event.done"; fi
[ "$(grep -cxE '7|19|33' "$1")" = 3 ]
