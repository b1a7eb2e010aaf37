"""Usage: test_module.py BUILD_FOLDER COMPILER...

The Fortran module and its examples, on the CPU and on the default back end.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, COMPILER = Path(sys.argv[1]).resolve(), sys.argv[2:]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def compile_program(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.f90").write_text(text)
        return run(*COMPILER, f"-I{BUILD}/bindings/fortran", "-c", "program.f90", cwd=folder)


class Module(unittest.TestCase):
    def test_programs(self):
        for program, output in (
            ("examples/fortran_group_by", r"customer 9001 spent 12"),
            ("examples/fortran_loop", r"x: 1\.0 1\.5 -2\.0, energy: 10\.5"),
            ("tests/fortran/calls", r"\d+ checks passed on .*"),
        ):
            for environment in {**os.environ, "GPUCOLL_BACKEND": "cpu"}, os.environ:
                done = run(BUILD / program, env=environment)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertRegex(done.stdout, f"^{output}\n$")

    def test_mistakes_stop_with_their_cause(self):
        for mistake, cause in (
            ("uneven", "not evenly spaced"),
            ("backwards", "runs backwards"),
            ("unallocated", "not allocated"),
            ("omitted", "gpucoll_copy: `out` is refused"),
        ):
            done = run(BUILD / "tests/fortran/calls", mistake)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(cause, done.stderr)

    def test_only_what_has_a_lasting_address_makes_a_span(self):
        for argument, compiles in ("a", True), ("b", False), ("a + 1", False), ("a([1, 3])", False):
            done = compile_program(
                "use gpucoll\ninteger, target :: a(3)\ninteger :: b(3)\ntype(gpucoll_span) :: s\n"
                f"s = gpucoll_array({argument})\nend\n"
            )
            self.assertEqual(done.returncode == 0, compiles, f"{argument}: {done.stderr}")

    def test_it_has_every_function_and_constant_of_the_headers(self):
        headers = [path for path in ROOT.glob("include/gpucoll/*.h") if path.name != "view.h"]
        text = "".join(path.read_text() for path in headers)
        functions = re.findall(r"^\w[\w *]*\b(gpucoll_(?!detail)\w+)\(", text, re.MULTILINE)
        constants = re.findall(r"(GPUCOLL_\w+) = \d", text)
        self.assertGreater(min(len(functions), len(constants)), 60)
        done = compile_program(
            "".join(f"use gpucoll, only: {name}\n" for name in functions + constants) + "end\n"
        )
        self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
