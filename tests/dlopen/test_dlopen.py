"""The library through dlopen, on the back end that AUTO chooses, and what it logs.

Arguments: the library, the program from loading.c, and "cuda" if that back end was built.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY, LOADING = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
HAS_CUDA = sys.argv[3] == "cuda"
ANSWER = "members: 4\nbelow 600000: 3\n"


class Case(unittest.TestCase):
    def run_ok(self, *command, **variables):
        environment = {**os.environ, "GPUCOLL_LOG": "", **variables}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr[-4000:])
        return done

    def rounds(self, count, **variables):
        done = self.run_ok(LOADING, LIBRARY, str(count), **variables)
        self.assertEqual(done.stdout, ANSWER * count)
        return done.stderr


class Example(Case):
    def test_it_builds_from_the_headers_alone(self):
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "ranks"
            source = ROOT / "examples/dlopen/ranks.c"
            self.run_ok("cc", source, "-I", ROOT / "include", "-ldl", "-o", program)
            self.assertEqual(self.run_ok(program, LIBRARY).stdout, ANSWER)
            for arguments, backend, message in [
                ([LIBRARY], "abacus", '"abacus", not cpu or cuda'),
                ([Path(folder) / "absent.so"], "", "absent.so: cannot open"),
            ]:
                environment = {**os.environ, "GPUCOLL_BACKEND": backend}
                done = subprocess.run(
                    [program, *arguments], env=environment, capture_output=True, check=False
                )
                self.assertEqual(done.returncode, 1)
                self.assertIn(message, done.stderr.decode())


class Loading(Case):
    def looks_for_the_driver(self, rounds, backend):
        """By the dynamic loader's own account, so that it shows with no driver too."""
        trace = self.rounds(rounds, LD_DEBUG="files", GPUCOLL_BACKEND=backend)
        self.assertIn("libgpucoll.so", trace)
        return "libcuda.so" in trace

    def test_loading_and_cpu_work_leave_cuda_alone(self):
        self.assertFalse(self.looks_for_the_driver(0, ""))
        self.assertFalse(self.looks_for_the_driver(1, "cpu"))

    def test_a_context_looks_for_the_driver(self):
        self.assertEqual(self.looks_for_the_driver(1, ""), HAS_CUDA)

    def test_thirty_silent_rounds(self):
        self.assertEqual(self.rounds(30), "")
        self.assertEqual(self.rounds(30, GPUCOLL_BACKEND="cpu"), "")


class Log(Case):
    def test_off(self):
        self.assertEqual(self.rounds(1, GPUCOLL_LOG="0"), "")

    def test_a_choice_by_the_environment(self):
        self.assertEqual(
            self.rounds(1, GPUCOLL_LOG="1", GPUCOLL_BACKEND="cpu"),
            "gpucoll: AUTO chose the CPU, because $GPUCOLL_BACKEND says so\n",
        )

    def test_a_choice_by_the_hardware_and_staging(self):
        log = self.rounds(1, GPUCOLL_LOG="1", GPUCOLL_BACKEND="")
        if "chose CUDA" in log or os.environ.get("GPUCOLL_BACKEND") == "cuda":
            self.assertRegex(log, r"^gpucoll: AUTO chose CUDA, because device 0 \(.+\) is usable\n")
            self.assertIn("gpucoll_bitset_set_batch stages `indices`, 20 bytes", log)
            self.assertIn("gpucoll_scan stages `out`, 4000000 bytes", log)
        else:
            self.assertRegex(
                log, r"^gpucoll: AUTO chose the CPU, because CUDA is not usable: .+\n$"
            )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[4:], verbosity=2)
