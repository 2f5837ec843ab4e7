#!/bin/sh
# An oracle that prints all that a report must not pass on, and text that looks like markup.
echo "checking $1 in $PWD for $(id -un)@$(uname -n), token $REPORT_TEST_TOKEN"
env | grep '^REPORT_TEST'
echo '```'
echo "$1:1: warning: secret_sum is odd"
echo '<img src=x onerror=alert(1)> secret_weight'
grep -q 'pragma unroll 4' "$1" && grep -q '3u' "$1"
