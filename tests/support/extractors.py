"""Extractors that misbehave on demand, for worker processes to import."""

import os
import signal
from pathlib import Path


def obey(payload):
    command, _, argument = payload.body.decode().partition(" ")
    if command == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if command == "hoard":
        return str(len(bytearray(4 * 2**30)))
    if command == "print":
        print("noise", flush=True)
    if command == "spin":
        Path(argument).write_text(str(os.getpid()))
        # One call that never lets go of the interpreter lock.
        return str(sum(range(10**14)))
    return str(os.getpid())
