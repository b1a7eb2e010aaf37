"""Each way into a user's build, from a temporary folder. The argument is this build's gpucoll.pc,
and $LANGUAGES says whether this machine has the tools for "fortran" and "rust".

The working tree is committed to a new repository, packed by `meson dist`, built and installed, with
no kernels and no optimisation, which keeps it quick.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
QUICK = ["-Dcuda=disabled", "-Dtests=disabled", "-Dbench=false", "--buildtype=plain"]
LANGUAGES = os.environ.get("LANGUAGES", "").split()
SUMS = "3 4 8 9 14\n"

# A test runner's paths would let a program find the library of the build under test.
ENVIRONMENT = {
    **{k: v for k, v in os.environ.items() if not k.startswith(("LD_LIBRARY", "GIT_", "DESTDIR"))},
    "GPUCOLL_BACKEND": "cpu",
}


def run(folder, *command, **variables):
    environment = {**ENVIRONMENT, **{name: str(value) for name, value in variables.items()}}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


def commit_working_tree(repository):
    """The tree is only read, and need not be a checkout."""
    repository.mkdir()
    run(repository, "git", "init", "-q")
    git = ["git", f"--git-dir={repository}/.git", f"--work-tree={ROOT}"]
    run(ROOT, *git, "add", "--all")
    run(ROOT, *git, "-c", "user.name=test", "-c", "user.email=", "commit", "-qnm.", "--no-gpg-sign")
    run(repository, "git", "reset", "-q", "--hard")


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


class ThisBuild(unittest.TestCase):
    def test_pkg_config_asks_for_nothing_else(self):
        words = run(HERE, "pkg-config", "--cflags", "--libs", "--static", sys.argv[1]).split()
        self.assertEqual([word for word in words if word[:2] not in ("-I", "-L")], ["-lgpucoll"])
        self.assertLessEqual(len(words), 3, words)


@unittest.skipUnless(shutil.which("git"), "no git")
class Users(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.top = Path(folder.name)
        cls.repository, cls.prefix = cls.top / "repository", cls.top / "prefix"
        commit_working_tree(cls.repository)
        run(cls.repository, "meson", "setup", "build", *QUICK)
        run(cls.repository, "meson", "dist", "-C", "build", "--no-tests", "--formats=gztar")
        (archive,) = cls.repository.glob("build/meson-dist/*.tar.gz")
        run(cls.top, "tar", "xf", archive)
        (cls.source,) = cls.top.glob("gpucoll-*")
        places = [f"--prefix={cls.prefix}", "--libdir=lib"]
        run(cls.source, "meson", "setup", "build-cpu", *QUICK, *places)
        run(cls.source, "meson", "install", "-C", "build-cpu")

    def setUp(self):
        self.app = shutil.copytree(HERE / "app", self.top / self.id())

    def test_the_archive_runs_the_demo(self):
        self.assertEqual(
            run(self.app, self.source / "scripts" / "demo"),
            "vertices: 34\nedges: 78\nsource: 0\nreached: 34\nlevels: 1 16 9 8\n",
        )

    def test_pkg_config(self):
        (folder,) = self.prefix.rglob("pkgconfig")
        command = "cc app.c $(pkg-config --cflags --libs gpucoll)"
        run(self.app, "sh", "-c", command, PKG_CONFIG_PATH=folder)
        self.assertEqual(run(self.app, "./a.out", LD_LIBRARY_PATH=folder.parent), SUMS)
        headers = run(self.app, "sh", "-c", command + " -M", PKG_CONFIG_PATH=folder)
        self.assertIn(f"{self.prefix}/include/gpucoll/view.h", headers)
        self.assertNotRegex(headers, r"cuda\w*\.h")

    def follow(self, commands, file, program, **variables):
        """Saves a program in an empty folder, and types the manual's commands there."""
        folder = Path(tempfile.mkdtemp(dir=self.top), "app")
        (folder / file).parent.mkdir(parents=True)
        (folder / file).write_text(program)
        (exports,) = [block for block in blocks("docs/install.md", "sh") if "export" in block]
        script = exports.replace("$HOME/.local", str(self.prefix)) + commands
        script = script.replace("/path/to/gpucoll", str(self.repository))
        printed = run(folder, "sh", "-ec", script, **variables)
        self.assertEqual(printed, "customer 9001 spent 12\n")

    def test_the_group_by_in_c(self):
        (program,) = [block for block in blocks("README.md", "c") if "main(" in block]
        (command,) = [block for block in blocks("docs/install.md", "sh") if "app.c" in block]
        self.follow(command + "./a.out", "app.c", program)

    @unittest.skipUnless("fortran" in LANGUAGES, "this build has no Fortran module")
    def test_the_group_by_in_fortran(self):
        program = blocks("docs/fortran.md", "fortran")[0]
        self.assertEqual(program, (ROOT / "examples/fortran/group_by.f90").read_text())
        self.follow(blocks("docs/fortran.md", "sh")[0], "app.f90", program)

    @unittest.skipUnless("rust" in LANGUAGES, "no cargo, or no librust-bindgen-dev")
    def test_the_group_by_in_rust_by_git_and_by_path(self):
        program = blocks("docs/rust.md", "rust")[0]
        self.assertEqual(program, (ROOT / "bindings/rust/examples/group_by.rs").read_text())
        by_git, debian = blocks("docs/rust.md", "sh")
        by_path, replaced = re.subn(r"--git .* # or ", "", by_git)
        self.assertEqual(replaced, 1)
        folders = {"CARGO_HOME": self.top / "cargo", "CARGO_TARGET_DIR": self.top / "target"}
        for commands in by_git, by_path:
            self.follow(debian + commands, "src/main.rs", program, **folders)

    @unittest.skipUnless(shutil.which("cmake"), "no cmake")
    def test_cmake_from_a_moved_prefix(self):
        moved = self.prefix.rename(self.top / "moved here")
        self.addCleanup(moved.rename, self.prefix)
        run(self.app, "cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={moved}")
        run(self.app, "cmake", "--build", "build")
        self.assertEqual(run(self.app, "build/app"), SUMS)

    def test_meson_subproject_from_a_git_url(self):
        (self.app / "subprojects").mkdir()
        (self.app / "subprojects" / "gpucoll.wrap").write_text(
            f"[wrap-git]\nurl = {self.repository.as_uri()}\nrevision = HEAD\ndepth = 1\n\n"
            "[provide]\ndependency_names = gpucoll\n"
        )
        options = ["-Dgpucoll:cuda=disabled", "--force-fallback-for=gpucoll", "--buildtype=plain"]
        run(self.app, "meson", "setup", "build", *options)
        run(self.app, "meson", "compile", "-C", "build")
        self.assertEqual(run(self.app, "build/app"), SUMS)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:], verbosity=2)
