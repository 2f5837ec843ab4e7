/* Faults injected into a reduction: interruptions, tests and machines that misbehave, and failures
 * that come and go. The input is the numbers from 1 to 40, and the failure needs 7 and 23. */
#include "tests/support/user.h"

#define REDUCE "cureduce k.txt -j1 "
#define QUIET REDUCE "--no-report "
#define NEEDS "grep -qw 7 k.txt && grep -qw 23 k.txt"
#define SHOW "echo \"<$(xargs <k.reduced/k.txt)>\""
#define RESULT "<7 23>"

/* Writes the input. $HERE is the test's folder, `await` waits until a command succeeds, and $DICE
 * holds the state of tests/overnight/chance. */
#define SETUP                                                                                      \
  "seq 40 >k.txt; echo 1 >dice; export HERE=$PWD DICE=$PWD/dice PATH=$PATH:$ROOT/tests/overnight;" \
  "await() { i=0; until eval \"$1\"; do sleep 0.05; i=$((i + 1)); [ $i -lt 2000 ] || exit 99; "    \
  "done; }; "

/* An oracle that first runs the command `bad` on each candidate that lacks the 7 and is not empty.
 */
#define WITHOUT_7(bad) "-c 'grep -qw 7 k.txt || { test -s k.txt && { " bad "; }; }; " NEEDS "' "

/* An oracle that hangs on a candidate without the 7, unless there is a file "go". */
#define STALLING                                                                                   \
  WITHOUT_7("test -e $HERE/go || { touch $HERE/stalled; sleep 999; }") "--timeout 999 "
#define STALLED "await 'test -e stalled'; "
#define THEN_RESUME "touch go; " QUIET STALLING "&& " SHOW

/* Begins an oracle that counts its calls: $n is the number of this one. */
#define COUNTED "echo >>$HERE/calls; n=$(wc -l <$HERE/calls); "

static const UserCase INTERRUPTIONS[] = {
    {"terminated", "",
     SETUP REDUCE STALLING "& " STALLED
                           "kill $!; sleep 0.02; kill -HUP $!; wait $!; [ $? = 143 ] && tar -tf "
                           "k.reduced/report.tar.gz | grep case/k.txt && " THEN_RESUME,
     0, RESULT},
    {"ctrl-c", "",
     SETUP "env --default-signal " REDUCE STALLING "& " STALLED
           "kill -INT $!; wait $!; s=$?; cat k.reduced/report/report.md; exit $s",
     130, "though not to the end"},
    {"closed-terminal", "",
     SETUP "echo \"echo \\$\\$ >pid; exec " REDUCE
           "--timeout 999 --oracle check.sh\" >run; echo 'grep -qw 7 k.txt && exit; "
           "test -s k.txt && touch $HERE/stalled && sleep 999' >check.sh; chmod +x check.sh; "
           "script -qc 'exec sh run' /dev/null </dev/null >/dev/null & " STALLED
           "kill -9 $!; await '! kill -0 $(cat pid) 2>/dev/null'; ls k.reduced",
     0, "report.tar.gz"},
    {"slow-test-still-has-a-report", "",
     SETUP REDUCE "--max-time 1 --timeout 999 -c '" COUNTED "[ $n -le 2 ] || sleep 999; " NEEDS
                  "' && cat k.reduced/report/report.md",
     0, "was not run without them"},
    {"killed", "",
     SETUP QUIET WITHOUT_7(
         "test -e $HERE/go || { setsid env -i sleep 999 & echo $! >$HERE/pid; "
         "touch $HERE/stalled; wait; }") "--timeout 999 & " STALLED
                                         "kill -9 $!; await '! kill -0 $(cat pid) 2>/dev/null'; "
                                         "await 'test -z \"$(ls $TMPDIR)\"';"
                                         "grep -qw 23 k.reduced/k.txt && cureduce status k.reduced",
     0, "stopped; the same command carries on"},
    {"all-are-killed", "",
     SETUP QUIET STALLING "& " STALLED "kill -9 $(pgrep -P $! -f 'supervisor sweep') $!; wait; "
                          "test -n \"$(ls $TMPDIR)\" && " THEN_RESUME,
     0, RESULT},
    {"rejections-are-kept", "",
     SETUP "for i in 1 2; do rm -f rejected; " QUIET "-c '" NEEDS
           " || { test -s k.txt && touch $HERE/rejected; false; }'; done; test ! -e rejected",
     0, "Resuming"},
    {"status", "",
     SETUP QUIET STALLING
     "& " STALLED "await 'cureduce status k.reduced | grep -q tokens'; cureduce status k.reduced "
     ">said; kill $!; wait; "
     "touch go; " QUIET STALLING "&& cureduce status k.reduced >>said; "
     "grep 'k.reduced\\|tokens' said | tr -s ' \\n' ' ' | sed 's/ tokens [0-9]*, from 40 k/ k/'",
     0, "k.reduced: running k.reduced: finished tokens 2, from 40"},
    {"status-of-no-result", "", "cureduce status .", 2, "is not a result"},
    {"changed-compiler", "",
     SETUP "mkdir bin; echo true >bin/g++; chmod +x bin/g++; PATH=$PWD/bin:$PATH; " QUIET
           "-c 'g++; " NEEDS "' && echo '# 2' >>bin/g++; " QUIET "-c 'g++; " NEEDS "'",
     2, "another toolkit or compiler\n  then  g++"},
    {"result-stopped-failing", "",
     SETUP "for i in 1 2; do " QUIET "-c '" NEEDS
           " && { ! test -e $HERE/more || grep -qw 30 k.txt; }'; "
           "touch more; done; echo $(cat k.reduced/abandoned/k.txt) / $(cat k.reduced/k.txt)",
     0, "7 23 / 7 23 30"},
    {"edited-by-hand", "",
     SETUP QUIET "-c '" NEEDS "' && sleep 0.1 && echo 23 7 >k.reduced/k.txt && " QUIET "-c '" NEEDS
                 "' && " QUIET "-c '" NEEDS "' && echo \"<$(cat k.reduced/edited*/k.txt)>\"",
     0, "<23 7>"},
    {"moved-with-its-input", "",
     SETUP "mkdir -p a/include; mv k.txt a; run() { (cd $1 && " QUIET "-Iinclude -c '" NEEDS
           "'); }; run a && mv a b && run b",
     0, "Resuming from 2 tokens"},
    {"result-folder-is-moved", "",
     SETUP "run() { " QUIET "-o $1 " WITHOUT_7(
         "until test -e $HERE/moved; do test -e $HERE/out/k.txt && mv $HERE/out $HERE/moved; "
         "done") "--timeout 999; }; run out; [ $? = 3 ] && test ! -e out && run moved",
     0, "Resuming"},
    {"script-is-changed", "",
     SETUP "echo 'grep -qw 7 k.txt || { test -s k.txt && echo true >$0; }; " NEEDS
           "' >check.sh; chmod +x check.sh; " QUIET
           "--oracle check.sh --patience 0.1; [ $? = 3 ] && grep -qw 7 k.reduced/k.txt",
     0, "changed or removed during the run"},
    /* Both cureduce and its script are suspended for longer than the time limit, as by a scheduler.
     */
    {"suspended", "",
     SETUP "cureduce check k.txt --timeout 3 -c 'test -s k.txt || exit; echo $$ >$HERE/pid; kill "
           "-STOP $$; sleep 0.1' & await 'test -s pid'; kill -STOP $!; sleep 3.1; kill -CONT $! "
           "$(cat pid); wait $!",
     0, "accepts the input"},
    {"version-1", "",
     "mkdir out; cp $ROOT/tests/overnight/version-1.db out/.cureduce.db; cureduce report out && "
     "cureduce $ROOT/tests/overnight/version-1.cu --suspect ptx --no-report -o out",
     0, "Resuming from"},
};

static const UserCase MISBEHAVIOR[] = {
    {"daemon", "",
     SETUP QUIET "-c '(setsid sleep 999 & echo $! >>$HERE/pids); " NEEDS
                 "' && for p in $(cat pids); do ! kill -0 $p 2>/dev/null || exit 9; done; " SHOW,
     0, RESULT},
    {"endless-output", "",
     SETUP QUIET
     "--timeout 1 --remove-pass tokens " WITHOUT_7("grep -qw 23 k.txt && yes") "&& " SHOW,
     0, RESULT},
    {"memory", "",
     SETUP QUIET "--timeout 999 " WITHOUT_7(
         "mkdir $HERE/once && { { head -c 3000000000 /dev/zero; sleep 60; } | tail; touch "
         "$HERE/fed; }") "&& test -e once && test ! -e fed && " SHOW,
     0, RESULT},
    {"sanitizer-address-space-does-not-count", "",
     SETUP
     "echo 'int main(void) { return usleep(120000); }' >a.c; gcc -w -fsanitize=address a.c; " QUIET
     "-c '" NEEDS " && $HERE/a.out' && " SHOW,
     0, RESULT},
    {"forks", "",
     SETUP QUIET "--timeout 999 " WITHOUT_7(
         "mkdir $HERE/once && { for i in $(seq 4000); do sleep 999 & done; sleep 60; "
         "touch $HERE/fed; }") "&& test -e once && test ! -e fed && " SHOW,
     0, RESULT},
    {"deep-folders", "",
     SETUP QUIET "-c 'mkdir -p $(yes deeper/ | head -1000 | tr -d \"\\n\"); " NEEDS "' && " SHOW, 0,
     RESULT},
    {"kills-its-group", "", SETUP QUIET WITHOUT_7("kill -9 0") "&& " SHOW, 0, RESULT},
    {"killed-from-outside", "",
     SETUP QUIET "-c '" COUNTED "((n % 3)) || kill -9 $$; " NEEDS
                 "' >log 2>&1 && ! grep flaky log && " SHOW,
     0, RESULT},
    {"supervisor-is-killed", "",
     SETUP QUIET "-c '" COUNTED
                 "((n % 5)) || { echo $$ >>$HERE/pids; kill -9 $PPID; sleep 999; }; " NEEDS
                 "' >log 2>&1 && ! grep flaky log && await '! ps -o stat= -p $(paste -sd, pids) | "
                 "grep -qv Z' && " SHOW,
     0, RESULT},
    {"outage", "",
     SETUP QUIET "-c '" COUNTED "((n < 6 || n > 70)) && " NEEDS
                 "' >log 2>&1 && ! grep flaky log && " SHOW,
     0, RESULT},
    {"lasting-outage", "",
     SETUP "run() { " QUIET "--patience 0.5 -c '" COUNTED
           "((n < 9)) || test -e $HERE/go || { echo no GPU; exit 1; }; " NEEDS
           "'; }; run >log 2>&1; [ $? = 3 ] && grep 'no GPU' log && touch go && run && " SHOW,
     0, RESULT},
    {"machine-slows-down", "",
     SETUP "echo 7 5 23 >k.txt; cureduce k.txt --no-report -j30 -c '" COUNTED
           "test -s k.txt && ((n > 1)) && sleep 3; " NEEDS "' && " SHOW,
     0, RESULT},
    {"closed-pipe", "",
     SETUP REDUCE "-c '" NEEDS "' 2>&1 | true; ls k.reduced/report.html && " SHOW, 0, RESULT},
    {"closed-streams", "", SETUP REDUCE "-c '" NEEDS "' <&- >&- 2>&- && " SHOW, 0, RESULT},
};

/* Runs `commands` with a disk of 16 MiB in the folder "small". */
#define SMALL_DISK(commands)                                                                       \
  SETUP                                                                                            \
  "mkdir small; cat >inner <<'END'\nmount -t tmpfs -o size=16m none small || exit\n" commands      \
  "\nEND\nunshare -rm sh inner"
#define FILL "test -e $HERE/go || cat /dev/zero >$HERE/small/filler"

static const UserCase DISKS[] = {
    {"script-fills-its-folder", "",
     SMALL_DISK("TMPDIR=$PWD/small " QUIET "--timeout 999 " WITHOUT_7(
         "while :; do head -c 1000000 /dev/zero >>junk; sleep 0.02; done") "&& " SHOW),
     0, RESULT},
    {"temporary-folder-is-full", "",
     SMALL_DISK("run() { TMPDIR=$PWD/small " QUIET "--patience 0.5 " WITHOUT_7(
         FILL) "; }; run >log 2>&1; [ $? = 3 ] && "
               "grep 'is full\\|No space' log && rm small/filler && touch go && run && " SHOW),
     0, RESULT},
    {"result-folder-is-full", "",
     SMALL_DISK("run() { " QUIET
                "-o small/out " WITHOUT_7("until test -e $HERE/small/out/k.txt; do sleep 0.1; "
                                          "done; " FILL) "; }; run >log 2>&1; [ $? = 3 ] && "
                                                         "grep 'is full\\|No space' log && grep "
                                                         "-qw 7 small/out/k.txt && rm small/filler "
                                                         "&& touch go && run && "
                                                         "echo \"<$(xargs <small/out/k.txt)>\""),
     0, RESULT},
};

static const UserCase FLAKINESS[] = {
    {"three-in-ten", "",
     SETUP REDUCE "-c '" NEEDS
                  " && chance 30' && grep 'comes and goes.* this case in [2-4][0-9] of 100' "
                  "k.reduced/report/report.md && " SHOW,
     0, RESULT},
    {"nine-in-ten", "", SETUP QUIET "-c '" NEEDS " && chance 90' && " SHOW, 0, RESULT},
    {"does-not-get-rarer", "",
     SETUP QUIET "-c '" NEEDS " && chance $(grep -qw 30 k.txt && echo 40 || echo 8)' && " SHOW, 0,
     "<7 23 30>"},
    {"does-not-become-flaky", "",
     SETUP QUIET
     "-c '" NEEDS
     " && { grep -qw 30 k.txt || chance 70; }' >log 2>&1; grep 'going back' log && " SHOW,
     0, "<7 23 30>"},
    {"rate-is-kept", "",
     SETUP QUIET "-c '" NEEDS " && chance 50' --max-time 0.001; " QUIET "-c '" NEEDS
                 " && chance 50' && cureduce status k.reduced",
     0, "the input fails in"},
};

static const UserCase CONTROL[] = {
    {"same-twice", "",
     "for o in a b; do cureduce $ROOT/examples/diffusion.cu --suspect ptx --seed 5 -j1 --no-report "
     "-o $o; "
     "done; cmp a/diffusion.cu b/diffusion.cu && [ \"$(grep calls a/stats.json)\" = \"$(grep calls "
     "b/stats.json)\" ]",
     0, "Reduced"},
    {"list-passes", "", "cureduce --list-passes", 0, "\nlines\n"},
    {"remove-pass", "a b\nc\n",
     QUIET "-c 'grep -q a k.txt' --remove-pass $(cureduce --list-passes | grep -v delete | paste "
           "-sd,) && " SHOW,
     0, "<a b>"},
    /* Only the traced copies of a host program include the header of its probes. */
    {"removed-passes-need-no-trace", "int main() {\n  int a = 1;\n  if (a) a++;\n  return a;\n}\n",
     "mv k.txt k.cpp; run() { rm -rf k.reduced traced; cureduce k.cpp -j1 --no-report -c \"grep -q "
     "include k.cpp && touch $PWD/traced; grep -q return k.cpp && grep -q if k.cpp\" \"$@\"; }; "
     "run && test -e traced "
     "&& run --remove-pass slice,branches,values,excerpt,moment && test ! -e traced",
     0, "Reduced"},
    {"no-such-pass", "", QUIET "-c true --remove-pass lines,frob", 2,
     "frob: there is no such pass"},
    {"print-diff", "a\nb\n", QUIET "-c 'grep -q a k.txt' --print-diff", 0, "+++ k.txt\n@@"},
};

static void skip(void) { g_test_skip("mounting a small disk needs user namespaces"); }

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  user_add_cases("/interruption/", INTERRUPTIONS, G_N_ELEMENTS(INTERRUPTIONS));
  user_add_cases("/misbehavior/", MISBEHAVIOR, G_N_ELEMENTS(MISBEHAVIOR));
  g_autoptr(User) user = user_new();
  if (user_run(user, "unshare -rm mount -t tmpfs none .") == 0)
    user_add_cases("/disk/", DISKS, G_N_ELEMENTS(DISKS));
  else
    g_test_add_func("/disk/all", skip);
  user_add_cases("/flaky/", FLAKINESS, G_N_ELEMENTS(FLAKINESS));
  user_add_cases("/control/", CONTROL, G_N_ELEMENTS(CONTROL));
  return g_test_run();
}
