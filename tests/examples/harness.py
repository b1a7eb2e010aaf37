"""Runs the example programs. A test script takes their folder and a back end as arguments."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "examples" / "data"
KARATE = "vertices: 34\nedges: 78\nsource: 0\nreached: 34\nlevels: 1 16 9 8\n"
PROGRAMS, BACKEND = Path(sys.argv[1]).resolve(), sys.argv[2]
SKIPPED = 77


def random_bits(n):
    x = (n + 1) * 0x9E3779B97F4A7C15 % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def run(program, *arguments, stdin=b"", launcher=()):
    done = subprocess.run(
        [*launcher, PROGRAMS / program, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env={**os.environ, "GPUCOLL_BACKEND": BACKEND},
        timeout=200,
        check=False,
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace")


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, content, name="input.txt"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def output(self, *command, **options):
        status, out, err = run(*command, **options)
        self.assertEqual(status, 0, err)
        return out

    def assert_refused(self, message, *command, status=1, **options):
        got, out, err = run(*command, **options)
        self.assertEqual((got, out), (status, ""), err)
        self.assertIn(message, err)


def main():
    if BACKEND == "cuda" and os.environ.get("GPUCOLL_BACKEND") != "cuda":
        status, _, err = run("bitmap_query", "-")
        if status == 1 and "back end:" not in err:
            print(err, end="")
            sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
