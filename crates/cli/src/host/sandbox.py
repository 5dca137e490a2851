"""Runs one model-written program under limits.

Standard input holds a token on its first line, then the program. Standard output gets `ready`, then
the token if the program reached its end, or else the name of what it raised.
"""

import ctypes
import os
import resource
import sys
import sysconfig

MEMORY_BYTES = 512 * 1024 * 1024
CPU_SECONDS = 20
NEW_USER_AND_NETWORK = 0x10000000 | 0x40000000
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
REFUSED = ("ctypes.", "os.", "pty.", "resource.", "shutil.", "signal.", "socket.", "subprocess.")
LIBRARY = os.path.realpath(sysconfig.get_path("stdlib"))


def guard(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("open", "os.listdir"):
        path, flags = arguments[0], arguments[-1]
        is_write = isinstance(flags, int) and flags & WRITING
        if not is_write and isinstance(path, str) and os.path.realpath(path).startswith(LIBRARY):
            return
    elif not event.startswith(REFUSED):
        return
    raise PermissionError(event)


def confine() -> None:
    if sys.platform == "linux":
        # Where the kernel allows this, there is no network even past the guard.
        ctypes.CDLL(None).unshare(NEW_USER_AND_NETWORK)
    limits = {
        resource.RLIMIT_AS: MEMORY_BYTES,
        resource.RLIMIT_CPU: CPU_SECONDS,
        resource.RLIMIT_FSIZE: 0,
        resource.RLIMIT_NPROC: 0,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    sys.addaudithook(guard)


def main() -> None:
    token, program = sys.stdin.buffer.read().decode().split("\n", 1)
    report, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    confine()
    os.dup2(nowhere, 2)
    os.write(report, b"ready\n")
    try:
        exec(program, {"__name__": "candidate"})  # noqa: S102
        verdict = token
    except BaseException as error:  # noqa: BLE001
        verdict = type(error).__name__
    os.write(report, verdict.encode())
    os._exit(0)


main()
