"""What scripts/reference has made shows the public headers' comments, to the letter."""

import html
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def letters(text):
    return re.sub(r"[\s`]", "", text)


def text_of(page):
    return letters(html.unescape(re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8"))))


class Reference(unittest.TestCase):
    def test_every_comment_shows(self):
        pages = [
            text_of(page)
            for page in ROOT.glob("build-reference/*.html")
            if not page.name.endswith("_source.html")
        ]
        comments = [
            re.sub(r"(?m)^ *\*", "", comment)
            for header in ROOT.glob("include/gpucoll/*.*")
            for comment in re.findall(r"/\*(.*?)\*/", header.read_text(), re.DOTALL)
        ]
        self.assertGreater(len(comments), 100)
        missing = [one for one in comments if not any(letters(one) in page for page in pages)]
        self.assertEqual(missing, [])


if __name__ == "__main__":
    unittest.main()
