"""The rules of CONTRIBUTING.md on which file may include which, and on how kernels start."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = [ROOT / "src", ROOT / "kernels"]
FAMILIES = {path.stem for path in ROOT.glob("src/ops/jobs/*.h")}


def name_of(path):
    return str(path.resolve().relative_to(ROOT))


def included_by(path):
    for quote, name in re.findall(r'^#include (["<])(.*)[">]', path.read_text(), re.MULTILINE):
        if quote == "<":
            yield name
        else:
            yield name_of(next(f / name for f in [path.parent, *FOLDERS] if (f / name).exists()))


INCLUDES = {
    name_of(path): set(included_by(path))
    for folder in FOLDERS
    for path in folder.rglob("*")
    if path.suffix in (".c", ".h", ".cu", ".cuh")
}


def reached_from(name):
    direct = INCLUDES.get(name, set())
    return direct.union(*map(reached_from, direct))


class Layout(unittest.TestCase):
    def assert_never_reaches(self, sources, forbidden):
        names = [name for name in INCLUDES if re.match(sources, name)]
        self.assertTrue(names, sources)
        for name in names:
            self.assertEqual([n for n in reached_from(name) if re.match(forbidden, n)], [], name)

    def test_no_two_modules_need_each_other(self):
        """A module is a source file with its header. The CPU's loops are parts of loops.c."""
        needs = {}
        for name, included in INCLUDES.items():
            module, *others = (re.sub(r"(?<=/loops)/.*|\.\w+$", "", n) for n in [name, *included])
            needs.setdefault(module, set()).update(set(others) - {module})
        graphlib.TopologicalSorter(needs).prepare()

    def test_a_call_goes_one_way(self):
        self.assert_never_reaches("src/ops/", "src/(?!ops/)|kernels/")
        self.assert_never_reaches("src/core/", "src/(api|compiler|cpu|cuda|ops/jobs)/|kernels/")
        self.assert_never_reaches("src/compiler/", "src/(api|cpu|cuda|core/call)|kernels/")
        self.assert_never_reaches("src/api/", "src/(cpu|cuda)/|kernels/")
        self.assert_never_reaches("src/cpu/", "src/(api|cuda|core/call)|kernels/")
        self.assert_never_reaches("src/cuda/|kernels/", "src/(api|cpu|core/call)")

    def test_building_blocks_are_device_code_alone(self):
        self.assert_never_reaches(
            "kernels/common/", "src/(?!ops/)|src/ops/jobs/|kernels/(?!common/|tuning)|cuda_runtime"
        )

    def test_kernels_know_only_their_own_jobs(self):
        self.assert_never_reaches("kernels/", "src/backend")
        for family in FAMILIES:
            self.assert_never_reaches(f"kernels/(?!{family}/)", f"src/ops/jobs/{family}")

    def test_every_kernel_first_waits_for_the_one_before(self):
        """Its launch may overlap that one. The kernel in launch.cuh is never launched."""
        firsts = {
            (path.name, first)
            for path in (ROOT / "kernels").rglob("*.cu*")
            for first in re.findall(r"__global__[^{;]*{\s*(\S*)", path.read_text())
        }
        others = {name for name, first in firsts if first != "await_earlier_work();"}
        self.assertEqual(others, {"launch.cuh"})
        self.assertGreater(len(firsts), 20)


if __name__ == "__main__":
    unittest.main()
