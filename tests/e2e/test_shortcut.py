"""The page on which some programs ask for statuses changes no answer, and opens no way in."""

import os

import pytest

from sandboxed import configure, mount_of, outcome, python, with_profile

FILES = """cd /w; long=$(printf 'x%.0s' {1..250}); mkdir -p d/e $long/$long/$long/$long/$long
    for n in {1..600}; do printf %${n}s > d/f$n; ln -s ../f$((n * 2)) d/e/l$n; done"""
# A program that has the variable is not given the library.
BOTH_WAYS = ["", "LD_PRELOAD="]

SCRIBBLER = r"""
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *scribble(void *page) {
  for (unsigned seed = 1;;) {
    for (int i = 2; i < 1024; ++i) ((volatile int *)page)[i] = rand_r(&seed) | 0x01010101;
    ((volatile int *)page)[1] = getpid();
  }
}

__attribute__((constructor)) static void run(void) {
  int fd = syscall(SYS_mq_getsetattr, 3), found = 0;
  if (fd < 0) puts("no page"), exit(0);
  printf("%d ", ftruncate(fd, 0) < 0 && errno == EPERM);
  printf("%d ", syscall(SYS_mq_getsetattr, 3) < 0);
  pthread_t thread;
  pthread_create(&thread, 0, scribble, mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
  struct stat status;
  for (int i = 0; i < 5000; ++i) found += stat("/tmp", &status) == 0;
  printf("%d\n", found), exit(0);
}
"""


@pytest.mark.parametrize("kind", ["ram", "disk", "overlay"])
def test_the_answers_are_those_of_the_system_call(shunt, kind, request):
    configure(shunt, mounts={"/w": mount_of(kind, shunt, request)})
    look = r"""dash -c '{} /usr/bin/find -L "$PWD"/ -printf "%p %s %y %m %n %U %T@\n"' | cksum"""
    sizes = "dash -c 'find -L d/e -type f -printf \"%s\\n\"' | awk '{ s += $1 } END { print s }'"
    result = shunt.run("; ".join([FILES, *(look.format(way) for way in BOTH_WAYS), sizes]))
    quick, slow, total = result.out.splitlines()
    assert (quick, int(total), result.err) == (slow, sum(range(2, 601, 2)), "")


@pytest.mark.parametrize("way", BOTH_WAYS)
def test_rules_hold_for_each_status(shunt, way):
    deny = [{"reason": "closed", "paths": ["/tmp/f450"]}]
    with_profile(shunt, {"commands": {"deny": deny}, "paths": {"hide": ["/tmp/f500"]}})
    line = f"""cd /tmp; touch f{{1..449}} f{{451..499}} f{{501..600}}
        dash -c '{way} find $(seq -f f%g 600) -size 0' | wc -l"""
    result = shunt.run(line)
    assert result.out == "598\n"
    assert "f450’: Permission denied" in result.err
    assert "f500’: No such file or directory" in result.err


def test_git_sees_a_change_among_many_files(shunt):
    configure(shunt)
    line = """git init -q /r; cd /r; touch f{1..1500}; git add .; git commit -qm all
        echo new > f1234; rm f77; chmod +x f999; git status --short"""
    assert outcome(shunt.run(line)) == (0, " M f1234\n D f77\n M f999\n", "")


def test_programs_keep_their_variables(shunt):
    configure(shunt)
    show = "git -c 'alias.variable=!echo ${LD_PRELOAD-unset}' variable"
    line = f"{show}; LD_PRELOAD=libm.so.6 {show}; dash -c 'find /dev -name \"shunt*\"'"
    assert outcome(shunt.run(line)) == (0, "unset\nlibm.so.6\n", "")


def test_a_walk_of_a_process_in_proc_ends(shunt):
    configure(shunt)
    assert outcome(shunt.run("dash -c 'find /proc/$$/ -name task' | wc -l")) == (0, "1\n", "")


def test_a_program_cannot_harm_shunt_through_the_page(shunt):
    configure(shunt)
    line = f"""cd /tmp; cat > s.c <<'END'{SCRIBBLER}END
        gcc -shared -fPIC s.c -o s.so; export LD_PRELOAD=/tmp/s.so; git; dash"""
    by_git = "1 1 5000\n" if len(os.sched_getaffinity(0)) > 1 else "no page\n"
    assert outcome(shunt.run(line)) == (0, by_git + "no page\n", "")


def test_a_program_keeps_its_cores_across_opens(shunt):
    configure(shunt)
    code = """import os
def cores():
    with open('/etc/passwd'): return len(os.sched_getaffinity(0))
print({cores() for _ in range(300)})"""
    assert shunt.run(python(code)).out == f"{{{len(os.sched_getaffinity(0))}}}\n"


def test_an_open_system_file_has_the_owner_that_its_path_has(shunt):
    configure(shunt)
    code = "import os; print(os.fstat(os.open('/bin/sh', 0)).st_uid, os.stat('/bin/sh').st_uid)"
    assert shunt.run(python(code)).out == "0 0\n"
