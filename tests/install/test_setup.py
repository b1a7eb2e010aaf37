"""What set-up makes of an old or incomplete toolchain. Scripts stand in for its parts."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY_ALONE = ["-Dtests=disabled", "-Dbench=false", "-Dexamples=false"]
OLD_NVCC = 'echo "Cuda compilation tools, release 12.0, V12.0.140"'
PICKY_NVCC = """
if [ "$1" = --version ]; then echo "Cuda compilation tools, release 12.4, V12.4.131"; exit; fi
echo "unsupported GNU version" >&2; exit 1
"""
CC_WITHOUT_STATIC_LIBSTDCXX = f"""
case "$*" in *libstdc++.a*) exit 1 ;; esac
exec {shutil.which("cc")} "$@"
"""


class SetUp(unittest.TestCase):
    def set_up(self, program, script, *options):
        """Returns Meson's status, what it printed, and the build's rules."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / program).write_text("#!/bin/sh\n" + script)
            (folder / program).chmod(0o755)
            done = subprocess.run(
                ["meson", "setup", folder / "build", ROOT, *LIBRARY_ALONE, *options],
                env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "CC": "cc"},
                capture_output=True,
                text=True,
                check=False,
            )
            rules = folder / "build" / "build.ninja"
            return done.returncode, done.stdout, rules.read_text() if rules.exists() else ""

    def test_auto_says_why_it_builds_for_the_cpu(self):
        for nvcc, reason in (OLD_NVCC, "CUDA 12.0, and 12.4"), (PICKY_NVCC, "unsupported GNU"):
            with self.subTest(reason):
                status, said, rules = self.set_up("nvcc", nvcc)
                self.assertEqual(status, 0, said)
                self.assertIn(reason, said)
                self.assertTrue("libgpucoll.so" in rules)
                self.assertFalse(".cu.o" in rules)

    def test_enabled_fails_with_the_reason(self):
        status, said, _ = self.set_up("nvcc", OLD_NVCC, "-Dcuda=enabled")
        self.assertNotEqual(status, 0)
        self.assertIn("CUDA 12.0, and 12.4", said)

    def test_the_shared_libstdcxx_serves_where_there_is_no_static_one(self):
        status, said, rules = self.set_up("cc", CC_WITHOUT_STATIC_LIBSTDCXX)
        self.assertEqual(status, 0, said)
        if ".cu.o" not in rules:
            self.skipTest("no usable nvcc")
        self.assertIn("no libstdc++.a", said)
        self.assertTrue("-lstdc++" in rules)
        self.assertFalse("-l:libstdc++.a" in rules)

    def test_native_means_this_machines_gpus_or_else_all(self):
        for cards, built, reason in (
            ("printf '8.6\\n3.5\\n8.6\\n'", {"86"}, "86, which this machine has"),
            ("echo 'No devices were found'; exit 6", {"75", "80", "90"}, "has no GPU"),
        ):
            status, said, rules = self.set_up("nvidia-smi", cards, "-Dgpu_archs=native")
            self.assertEqual(status, 0, said)
            if ".cu.o" not in rules:
                self.skipTest("no usable nvcc")
            self.assertEqual(set(re.findall(r"code=sm_(\d\d)\b", rules)), built)
            self.assertIn(reason, said)


if __name__ == "__main__":
    unittest.main(verbosity=2)
