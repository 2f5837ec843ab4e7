#!/bin/sh
# An oracle script for diffusion.cu. It may run anything, such as your own build and tests; exit
# status 0 means "still fails". This one needs cureduce on PATH.
cureduce check "$1" --expect race
