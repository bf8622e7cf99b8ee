"""The pure folders open no file, read no variable, start no process and make no request."""

import re

from conftest import ROOT

PURE = ROOT / "build/tests/pure"
# JSON, unpacking, memory, strings, sorting and the jump on a lack of memory; printf is the driver's own.
ALLOWED = re.compile(
    r"(cJSON_|ZSTD_|inflate)\w*|(mem|str)[a-z]+|bcmp|malloc|calloc|realloc|free|qsort|bsearch|abs|v?snprintf|printf|setjmp|longjmp"
    r"|stack_chk_fail|libc_start_main"
)


def test_they_run_without_libcurl(shell):
    assert int(shell.command(PURE).out) == len(list(ROOT.glob("catalog/*.json")))


def test_they_take_nothing_else_from_the_c_library(shell):
    """The linker cannot see to this, since fopen() and getenv() are in the same library as malloc()."""
    names = set(re.findall(r" U _*(\w+?)(?:_chk)?(?:@|$)", shell.command("nm", "--undefined-only", PURE).out, re.M))
    assert "calloc" in names and [name for name in names if not ALLOWED.fullmatch(name)] == []
