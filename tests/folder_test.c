/* What a script finds in its folder, and what the result folder and the report make of that. */
#include "tests/support/user.h"

#define REDUCE "cureduce -j2 -o out "
#define QUICK REDUCE "--no-report "
#define IN_SRC "mkdir src; cp k.txt src; "
#define SHOW " && echo \"<$(xargs <out/k.txt)>\""
#define WARNS "2>&1 | grep -q \"division by zero\""

/* A project that was built before, so that make finds a newer object file. */
#define PROJECT                                                                                    \
  "mkdir -p proj/obj; cp k.txt proj/ratio.c; echo 0 >proj/zero.def; echo SECRET >proj/notes;"      \
  "printf 'obj/ratio.o: ratio.c zero.def\\n\\tgcc -c ratio.c -o $@\\n' >proj/Makefile;"            \
  "make -sC proj 2>/dev/null; "
#define RATIO "int spare;\nint ratio(int x) { return x / 0; }\n"
#define ONLY_CHECK "cureduce check "

static const UserCase CASES[] = {
    {"given-path", "a\nb\n",
     IN_SRC "t='cd src && test ! -L ../src && grep -q b k.txt'; " REDUCE
            "src/k.txt -c \"$t\" && tar tf out/report.tar.gz | grep -x report/case/src/k.txt && "
            "cureduce report out && (cd out && sh -c \"$t\")" SHOW,
     0, "<b>"},
    {"path-upwards", "a\nb\n",
     IN_SRC "mkdir b; cd b; " QUICK "../src/k.txt -c 'grep -q b ../src/k.txt'" SHOW, 0, "<b>"},
    {"bare-name", "a\nb\n", IN_SRC QUICK "src/k.txt -c 'cp k.txt src && grep -q b src'" SHOW, 0,
     "<b>"},
    {"both-names", "a\nb\n", IN_SRC QUICK "src/k.txt -c 'cmp k.txt src/k.txt && grep -q b $1'" SHOW,
     0, "<b>"},
    {"fails-where-files-are-missing", "a\nb\n",
     IN_SRC QUICK "src/k.txt -c '! { cat *.txt >src && ! grep -q b src; }'" SHOW, 0, "<b>"},
    {"no-failure-in-any-layout", "a\n",
     IN_SRC ONLY_CHECK "src/k.txt -c '! { test -e k.txt && ! grep -q b k.txt; }'", 1, "agree"},
    {"pair-with-given-path", "a\n2\n",
     IN_SRC QUICK "src/k.txt --good 'cd src && cat k.txt' --bad 'cd src && tr 2 3 <k.txt'" SHOW, 0,
     "<2>"},

    {"modes", "a\nb\n",
     "echo 'grep -q b k.txt' >run; chmod 750 run; chmod 440 k.txt; " REDUCE
     "k.txt run --remove-pass tokens -c './run && [ $(stat -c %a run k.txt | xargs | tr -d \" \") "
     "= 750640 ] && grep -qx b k.txt && grep -q k.txt run' && test -x out/run -a -x "
     "out/report/case/run && tar tvf out/report.tar.gz | grep '^-rwxr-xr-x .*case/run'" SHOW,
     0, "<b>"},

    {"makefile", RATIO,
     PROJECT REDUCE
     "proj --no-guards -c 'make " WARNS "' && ! grep spare out/ratio.c && "
     "cmp proj/Makefile out/Makefile && ! zgrep -a 'SECRET\\|gcc -c' out/report.tar.gz "
     "&& mv proj gone && cureduce report out && cd out && make " WARNS,
     0, "other files, such as a Makefile or data, are not in the archive"},
    {"makefile-by-path", RATIO, PROJECT ONLY_CHECK "proj -c 'make -C proj " WARNS "'", 0,
     "interesting"},
    {"link-within", RATIO,
     PROJECT "ln -s $PWD/proj/ratio.c proj/link; " ONLY_CHECK "proj -c 'grep -q spare link'", 0,
     "interesting"},
    {"script-brings-its-files", RATIO,
     PROJECT ONLY_CHECK "proj -c \"mkdir obj && ln -s $PWD/proj/Makefile $PWD/proj/zero.def . && "
                        "make \"'" WARNS "'",
     0, "gets only the sources"},
    {"resumes-after-other-files-change", "a\nb\n",
     "mkdir data; echo b >data/word; run() { " QUICK "k.txt data -c 'grep -qf data/word k.txt'; };"
     "run && touch data/new && run",
     0, "Resuming"},

    {"large-files-are-not-copied-for-each-test", "a\nb\n",
     "mkdir -p data/many; truncate -s 20G data/holes; seq 100000 >data/big; (cd data/many; touch "
     "$(seq 300)); " QUICK "k.txt data -c 'test -L data/big -a -L data/many -a -e data/many/300 "
     "-a -s data/holes && grep -qx 99999 data/big && grep -q b k.txt' && cmp data/big "
     "out/data/big" SHOW,
     0, "<b>"},
    {"large-files-are-safe-from-the-test", "a\nb\n",
     "mkdir data; seq 100000 >data/big; " QUICK "k.txt data -c 'echo more >>data/big; [ $(wc -l "
     "<data/big) = 100001 ] && grep -q b k.txt' && [ $(wc -l <data/big) = 100000 ]" SHOW,
     0, "<b>"},

    /* This srun takes the input away, as if the nodes could not see it. */
    {"slurm", "a\nb\n",
     IN_SRC
     "mkdir src/tools bin; echo 'grep -q b k.txt' >src/tools/check; ln -s /bin/true bin/scancel;"
     "echo 'rm -rf src; while [ \"${1#-}\" != \"$1\" ]; do shift; done; exec \"$@\"' >bin/srun;"
     "sed -i '1i#!/bin/sh' bin/srun; chmod +x bin/srun src/tools/check src/k.txt; "
     "PATH=$PWD/bin:$PATH " REDUCE
     "src/k.txt src/tools --slurm -n2 -c 'cd src && test -x k.txt && tools/check' && "
     "test -x out/src/tools/check -a -x out/report/case/src/k.txt" SHOW,
     0, "<b>"},

    {"own-files-in-the-report-stay", "a\nb\n",
     "run() { " REDUCE "k.txt -c 'grep -q b k.txt' \"$@\"; }; run && cd out/report && "
     "echo mine | tee notes case/notes >>report.md && touch -d '1 min' report.md && cd ../.. && "
     "run && cureduce report out --anonymize && ! tar tf out/report.tar.gz | grep notes && "
     "run --no-report && grep mine out/edited/report/report.md && "
     "echo \"<$(find out/report* -type f | sort | xargs)>\"",
     0, "<out/report/case/notes out/report/notes>"},

    {"no-locks", "a\nb\n",
     "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=" MOCK_NO_LOCKS " " QUICK
     "k.txt -c 'grep -q b k.txt'",
     3, "out is on a file system without locks"},
};

#define MOUNTED(options, commands)                                                                 \
  "mkdir m; cat >inner <<'END'\nmount -t tmpfs -o " options " none m || exit\n"                    \
  "export TMPDIR=$PWD/m\n" commands "\nEND\nunshare -rm sh inner"
#define RUNS_A_PROGRAM "k.txt -c 'cp /bin/grep . && ./grep -q b k.txt'"

static const UserCase MOUNTS[] = {
    {"noexec", "a\nb\n", MOUNTED("noexec", QUICK RUNS_A_PROGRAM SHOW), 0, "<b>"},
    {"noexec-everywhere", "a\nb\n",
     MOUNTED("noexec", "exec 3<$(command -v cureduce); "
                       "cp k.txt m; cd m; mount --bind . /var/tmp; mount --no-canonicalize --bind "
                       ". /tmp; cd /tmp; "
                       "TMPDIR=/tmp XDG_CACHE_HOME=/tmp /proc/self/fd/3 check " RUNS_A_PROGRAM),
     3, "/tmp: it is mounted with noexec"},
    {"full", "a\nb\n", MOUNTED("size=1m", QUICK "--patience 0.1 " RUNS_A_PROGRAM), 3,
     "/m: its disk is full; set TMPDIR"},
};

static void skip_mounts(void) { g_test_skip("file systems cannot be mounted here"); }

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  user_add_cases("/folder/", CASES, G_N_ELEMENTS(CASES));
  g_autoptr(User) user = user_new();
  if (user_run(user, "unshare -rm mount -t tmpfs none .") == 0)
    user_add_cases("/folder/", MOUNTS, G_N_ELEMENTS(MOUNTS));
  else
    g_test_add_func("/folder/mounts", skip_mounts);
  return g_test_run();
}
