"""The Rust crate's own tests and its examples, on the CPU and on the default back end."""

import os
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Crate(unittest.TestCase):
    def cargo(self, *arguments):
        for environment in {**os.environ, "GPUCOLL_BACKEND": "cpu"}, os.environ:
            command = [ROOT / "scripts/cargo", *arguments]
            yield subprocess.check_output(command, env=environment, text=True)

    def test_its_tests(self):
        for printed in self.cargo("test"):
            print(printed)
            self.assertRegex(printed, r"test result: ok\. [1-9]")

    def test_its_examples(self):
        for example, output in (
            ("group_by", "customer 9001 spent 12\n"),
            ("loop", "x: [1.0, 1.5, -2.0], energy: 10.5\n"),
        ):
            self.assertEqual(set(self.cargo("run", "--example", example)), {output})


if __name__ == "__main__":
    unittest.main()
