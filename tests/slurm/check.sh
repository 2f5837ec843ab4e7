#!/bin/sh
# The oracle of slurm_test.c: the lines 7, 19 and 33 must stay. It logs the node of each call in
# $HERE/calls, and during call N runs $HERE/at-N, if there is one. It rejects every candidate on a
# node for which there is a file $HERE/broken-NODE.
node=${SLURMD_NODENAME:-head}
event=$HERE/at-$({ flock 3 && echo "$node" >>"$HERE/calls" && wc -l <"$HERE/calls"; } 3>>"$HERE/lock")
if [ -e "$event" ]; then sh "$event"; fi
[ ! -e "$HERE/broken-$node" ] && [ "$(grep -cxE '7|19|33' "$1")" = 3 ]
