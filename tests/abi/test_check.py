"""The library in the argument passes scripts/abi, which tells breaks from additions."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(sys.argv[1]).resolve()
CHANGED = "has changed"

# Each edit is a header, a text in it and its replacement.
BREAKS = [
    ("span.h", "GPUCOLL_OP_POPCOUNT = 22", "GPUCOLL_OP_POPCOUNT = 23"),
    ("span.h", "GPUCOLL_OP_POPCOUNT = 22", "GPUCOLL_OP_BITS = 22"),
    ("span.h", "GPUCOLL_F64 = 10", "GPUCOLL_F64 = 11"),
    ("span.h", "recipe[28]", "recipe[29]"),
    ("bitset.h", "gpucoll_context *ctx, uint64_t bits", "gpucoll_context *ctx, uint32_t bits"),
    ("bitset.h", "destroy(gpucoll_bitset *set", "destroy(gpucoll_context *set"),
    ("detail/layout.h", "*slots;\n    uint64_t *sizes;", "*sizes;\n    uint64_t *slots;"),
    ("detail/layout.h", "uint64_t peak;", "uint64_t first, peak;"),
]


def check(edit=None, library=LIBRARY):
    with tempfile.TemporaryDirectory() as folder:
        for part in ["abi", "include", "scripts"]:
            shutil.copytree(ROOT / part, Path(folder, part))
        if edit:
            header = Path(folder, "include", "gpucoll", edit[0])
            assert edit[1] in header.read_text(), edit
            header.write_text(header.read_text().replace(edit[1], edit[2], 1))
        command = [Path(folder, "scripts", "abi"), library]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr


class Check(unittest.TestCase):
    def assert_passes(self, outcome):
        self.assertEqual(outcome[0], 0, outcome[1])

    def assert_fails(self, outcome):
        self.assertEqual(outcome[0], 1, outcome[1])
        self.assertIn(CHANGED, outcome[1])

    def test_the_library_keeps_its_abi(self):
        self.assert_passes(check())

    def test_breaks(self):
        for edit in BREAKS:
            with self.subTest(edit):
                self.assert_fails(check(edit))

    def test_a_new_enum_value(self):
        last = "GPUCOLL_OP_POPCOUNT = 22"
        self.assert_passes(check(("span.h", last, last + ", GPUCOLL_OP_NEW = 1000")))

    def test_a_new_function_and_a_lost_one(self):
        command = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY]
        names = subprocess.check_output(command, text=True).split()
        first = "const char *gpucoll_version"
        declare = ("status.h", first, "int added(void);\n" + first)
        for exports, expect in [
            ([*names, "added"], self.assert_passes),
            (names[1:], self.assert_fails),
        ]:
            with tempfile.NamedTemporaryFile() as library:
                source = "".join(f"void {name}(void) {{}}\n" for name in exports)
                command = ["cc", "-shared", "-xc", "-", "-o", library.name]
                subprocess.run(command, input=source, text=True, check=True)
                expect(check(declare, library.name))


if __name__ == "__main__":
    if not shutil.which("abidiff"):
        print("libabigail is not installed")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
