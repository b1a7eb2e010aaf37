"""Usage: test_programs.py SOURCE_FOLDER LIBRARY COMPILER...

Builds each complete C program in the README and the manual, and runs it on the CPU and on the
default back end. It must print the `text` block that follows it, or nothing if none does.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT, LIBRARY = (Path(argument).resolve() for argument in sys.argv[1:3])
COMPILER = [*sys.argv[3:], "-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}"]
COMPILER += ["-iquote", ROOT / "docs"]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def programs(page):
    text = page.read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    for (language, code), (next_language, output) in zip(blocks, [*blocks[1:], ("", "")]):
        if language == "c" and "int main(" in code:
            yield code, output if next_language == "text" else ""


class Manual(unittest.TestCase):
    def check_program(self, code, output):
        with tempfile.TemporaryDirectory() as folder:
            source, program = Path(folder, "program.c"), Path(folder, "program")
            source.write_text(code, encoding="utf-8")
            link = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
            subprocess.run([*COMPILER, source, *link, "-o", program], check=True)
            for environment in ({**os.environ, "GPUCOLL_BACKEND": "cpu"}, os.environ):
                printed = subprocess.check_output([program], env=environment, text=True)
                self.assertEqual(printed, output)

    def test_programs_print_what_their_page_says(self):
        self.assertTrue(list(programs(PAGES[0])), "the README has no program")
        for page in PAGES:
            for number, (code, output) in enumerate(programs(page), 1):
                with self.subTest(page=page.name, program=number):
                    self.check_program(code, output)

    def test_names_in_the_migration_table_exist(self):
        name = re.compile(r"\b(?:gpucoll|GPUCOLL)_\w+")
        headers = "".join(path.read_text() for path in ROOT.glob("include/**/*.h"))
        mentioned = set(name.findall((ROOT / "docs/migrating.md").read_text(encoding="utf-8")))
        self.assertTrue(mentioned)
        self.assertEqual(mentioned - set(name.findall(headers)), set())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
