#!/bin/sh
# An oracle that accepts its file only if nothing in the environment leads to cureduce's libraries.
grep -q __global__ "$1" && ! env | grep -e '^LD_' -e lib/cureduce
