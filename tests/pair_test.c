/* --good with --bad, --guard, and the other ways to give a test without a script. */
#include "oracle/script/output_compare.h"
#include "tests/support/user.h"

static const struct {
  const char *one, *other;
  OutputDifferenceKind kind;
} OUTPUTS[] = {
    {"sum = 1.5\n", "sum =   1.5", OUTPUT_DIFFERENCE_NONE},
    {"1.000000 x", "1.000004 x", OUTPUT_DIFFERENCE_NONE},
    {"1.000000", "1.000040", OUTPUT_DIFFERENCE_NUMBER},
    {"0.1234567D+03", "123.4568", OUTPUT_DIFFERENCE_NONE},
    {"0.1234567D+03", "0.1234567D+04", OUTPUT_DIFFERENCE_NUMBER},
    {"0.1000000-100", "0.9999999-101", OUTPUT_DIFFERENCE_NONE},
    {"0.1000000-100", "0.1000000-101", OUTPUT_DIFFERENCE_NUMBER},
    {"1.5E+00-2.500000E+00", "1.5E+00-2.500001E+00", OUTPUT_DIFFERENCE_NONE},
    {"[1.0f-5, 2.0f0]", "[9.999999f-6, 2.0f0]", OUTPUT_DIFFERENCE_NONE},
    {"NaN -0.0 +Infinity", "-nan 0 inf", OUTPUT_DIFFERENCE_NONE},
    {"NaN", "1.0", OUTPUT_DIFFERENCE_NUMBER},
    {"Inf", "-Inf", OUTPUT_DIFFERENCE_NUMBER},
    {"Inf", "1e308", OUTPUT_DIFFERENCE_NUMBER},
    {"10000000", "10000001", OUTPUT_DIFFERENCE_NUMBER},
    {"18446744073709551615", "18446744073709551614", OUTPUT_DIFFERENCE_NUMBER},
    {"+007 1", "7 1.0", OUTPUT_DIFFERENCE_NONE},
    {"1 2", "12", OUTPUT_DIFFERENCE_NUMBER},
    {"x1.0000001", "x1.0000002", OUTPUT_DIFFERENCE_NUMBER},
    {"sum 12e45678", "sum 13e45678", OUTPUT_DIFFERENCE_NUMBER},
    {"sum 1234567D1", "sum 1234568D1", OUTPUT_DIFFERENCE_NUMBER},
    {"1e+06", "999999.9", OUTPUT_DIFFERENCE_NONE},
    {"info", "INFO", OUTPUT_DIFFERENCE_TEXT},
    {"1.5", "*****", OUTPUT_DIFFERENCE_TEXT},
    {"1 2", "1", OUTPUT_DIFFERENCE_TEXT},
    {"", "0", OUTPUT_DIFFERENCE_TEXT},
};

static void test_outputs(void) {
  for (guint i = 0; i < G_N_ELEMENTS(OUTPUTS); i++) {
    g_autoptr(GBytes) one = g_bytes_new(OUTPUTS[i].one, strlen(OUTPUTS[i].one));
    g_autoptr(GBytes) other = g_bytes_new(OUTPUTS[i].other, strlen(OUTPUTS[i].other));
    if (output_compare(one, other, (Tolerance){-1, 0}, 0).kind != OUTPUTS[i].kind ||
        output_compare(other, one, (Tolerance){-1, 0}, 0).kind != OUTPUTS[i].kind)
      g_error("misjudged '%s' and '%s'", OUTPUTS[i].one, OUTPUTS[i].other);
  }
}

#define REDUCE "cureduce k.txt --no-report -j1 "
#define ALL "--good 'cat k.txt' "
#define THEN_SHOW " >log 2>&1 && echo \"<$(xargs <k.reduced/k.txt)>\""

static const UserCase CASES[] = {
    {"differs", "a\n1\nb\n2\n", REDUCE ALL "--bad 'tr 2 3 <\"$1\"'" THEN_SHOW, 0, "<2>"},
    {"says-where", "a\n1\nb 2\n", "cureduce check k.txt " ALL "--bad 'tr 2 3 <k.txt'", 0,
     "line 3 of the output differs\n  --good  b 2\n  --bad   b 3"},
    {"rounding", "1.0000001\n", REDUCE ALL "--bad 'echo 1.0'", 1, "a lower --tolerance"},
    {"tolerance", "1.0000001\n", "cureduce check k.txt " ALL "--bad 'echo 1.0' --tolerance 0", 0,
     "interesting"},
    {"warnings-do-not-count", "1\n", REDUCE ALL "--bad 'echo warning >&2; cat k.txt'", 1,
     "the same"},
    {"paths-do-not-count", "1\n", REDUCE "--good 'pwd; echo $TMPDIR' --bad 'pwd; echo $TMPDIR'", 1,
     "the same"},
    {"folders-are-fresh", "1\n", REDUCE "--good 'ls; touch x' --bad 'ls; touch y'", 1, "the same"},
    {"prints-nothing", "1\n", REDUCE "--good true --bad true", 1, "Neither prints"},
    {"timing", "1\n", REDUCE "--good 'date +%N' --bad 'date +%N'", 2, "not print the same twice"},
    {"garbage-is-not-kept", "set\n2\n",
     REDUCE "--good 'grep -q set k.txt || date +%N; grep 2 k.txt' --bad 'grep -q set k.txt || "
            "date +%N; grep 2 k.txt | tr 2 3'" THEN_SHOW,
     0, "<set 2>"},
    {"noise-is-not-kept", "big\nsmall\nother\n",
     REDUCE "--good 'sed \"s/big/1.0/; s/small/0.0/\" k.txt' --bad 'sed \"s/big/2.0/; "
            "s/small/1e-17/\" k.txt' --guard 'grep -q small k.txt'" THEN_SHOW,
     0, "<big small>"},
    {"nan-does-not-become-noise", "big\nsmall\nother\n",
     REDUCE "--good 'sed \"s/big/1.0/; s/small/0.0/\" k.txt' --bad 'sed \"s/big/NaN/; "
            "s/small/1e-17/\" k.txt' --guard 'grep -q small k.txt'" THEN_SHOW,
     0, "<big small>"},
    /* The bad command loses its GPU after some runs, and has none when the run is resumed. */
    {"outage-is-not-the-failure", "a\n1\nb\n2\nc\n",
     "export HERE=$PWD; run() { " REDUCE ALL
     "--patience 0.1 --bad 'echo >>$HERE/calls; test -s k.txt "
     "&& ! test -e $HERE/go && (($(wc -l <$HERE/calls) > 4)) && { echo error: no GPU >&2; exit 1; "
     "}; tr 2 3 <k.txt' >>log 2>&1; printf $?; }; "
     "run; run; cureduce report k.reduced 2>>log; printf $?; touch go; run; echo \"<$(xargs "
     "<k.reduced/k.txt)>\"",
     0, "3220<2>"},
    {"good-fails", "1\n", REDUCE "--good 'echo oops >&2; false' --bad true", 2, "oops"},
    {"bad-is-missing", "1\n", REDUCE ALL "--bad no-such-compiler", 2, "not on PATH"},
    {"ignores-the-file", "1\n", REDUCE "--good 'echo 1' --bad 'echo 2'", 2, "tests nothing"},
    {"alone", "1\n", REDUCE ALL, 2, "go together"},
    {"crash", "a\nboom\nb\n", REDUCE ALL "--bad '! grep -q boom k.txt || kill -SEGV $$'" THEN_SHOW,
     0, "<boom>"},
    {"same-crash", "a\nboom\nb\n",
     REDUCE ALL
     "--bad 'if grep -q boom k.txt; then echo \"k.txt:$(wc -l <k.txt): internal compiler "
     "error: at x.c:7\"; else echo error: no boom; fi >&2; false'" THEN_SHOW,
     0, "<boom>"},
    {"warning-is-not-the-crash", "assert\nboom\n",
     REDUCE ALL "--bad '{ sed \"s/^/  1 | /\" k.txt; grep -q boom k.txt && echo Fatal: boom || "
                "echo Fatal: other; } >&2; false'" THEN_SHOW,
     0, "<boom>"},
    {"hang", "a\nspin\n",
     REDUCE ALL "--timeout 1 --bad '! grep -q spin k.txt || sleep 99'" THEN_SHOW, 0, "<spin>"},
    {"guard", "a\n1\nb\n2\n",
     REDUCE ALL "--bad 'tr 2 3 <k.txt' --guard 'grep -q a k.txt'" THEN_SHOW, 0, "<a 2>"},
    {"guard-fails", "2\n", REDUCE ALL "--bad 'echo 3' --guard 'exit 5'", 2, "--guard exits with 5"},
    {"changed-command", "2\n",
     REDUCE ALL "--bad 'tr 2 3 <k.txt'; " REDUCE ALL "--bad 'tr 2 4 <k.txt'", 2, "another input"},
    {"report", "a\n2\n",
     REDUCE ALL
     "--bad \"tr '2' 3 <k.txt\" && cureduce report k.reduced && cat k.reduced/report/report.md",
     0, "--good  2\n--bad   3"},

    {"command", "a\nb\n", REDUCE "-c '[[ $(<k.txt) == *b* ]]'" THEN_SHOW, 0, "<b>"},
    {"two-tests", "a\n", REDUCE "-c true --oracle /bin/true", 2, "give one of"},
    {"also-interesting", "a\nb\n",
     REDUCE "--also-interesting 77 -c 'grep -q a k.txt || exit 1; grep -q b k.txt || exit 77' && "
            "echo \"<$(cat k.reduced/also-interesting/*/k.txt | xargs)>\"",
     0, "<a>"},
    {"path-as-in-c-vise", "a\nb\n",
     "mkdir -p src/x; cp k.txt src/x; cureduce src/x/k.txt --no-report -c 'grep -q b "
     "src/x/k.txt'" THEN_SHOW,
     0, "<b>"},
};

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/pair/compare-outputs", test_outputs);
  user_add_cases("/pair/", CASES, G_N_ELEMENTS(CASES));
  return g_test_run();
}
