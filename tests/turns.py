"""A job for `take_turns`, where a new process can import it."""

import os


def note_turns(path, name, steps):
    for step in range(steps):
        yield step / steps
        with open(path, "a") as file:
            file.write(name)
    return name, os.getpid()
