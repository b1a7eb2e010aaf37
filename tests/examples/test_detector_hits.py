"""detector_hits: its reader's refusals on any machine, and its answers on a GPU."""

import gzip
import math
import os
import random
import unittest
from collections import defaultdict
from pathlib import Path

from harness import BACKEND, Case, main

HEADER = "hit_id,x,y,z,volume_id,layer_id,module_id\n"
PUBLISHED = Path(os.environ.get("GPUCOLL_DATA", "/nonexistent")) / "hits" / "trackml-hits.csv"


def table(rows):
    return HEADER + "".join(",".join(map(str, (i, *row))) + "\n" for i, row in enumerate(rows))


@unittest.skipUnless(BACKEND == "cuda", "it needs a GPU")
class Answers(Case):
    def check(self, rows, content, capacity):
        modules = defaultdict(list)
        for row in rows:
            modules[tuple(row[3:])].append(row[:3])
        sizes = [len(hits) for hits in modules.values()]
        refused = sum(max(size - capacity, 0) for size in sizes)
        counts, widest = self.output(
            "detector_hits", "--capacity", capacity, self.file(content)
        ).split("widest: ")
        self.assertEqual(
            counts,
            f"hits: {len(rows)}\nmodules: {len(sizes)}\n"
            f"refused: {refused}\nfullest: {max(sizes)}\n",
        )
        distances = (math.dist(a, b) for hits in modules.values() for a in hits for b in hits)
        self.assertAlmostEqual(float(widest), max(distances), delta=0.06)

    def test_shuffled_hits_overflow_and_retry(self):
        rng = random.Random(4)
        rows = [
            [rng.randint(-9999, 9999) / 8 for _ in range(3)]
            + [rng.choice([7, 65535]), rng.randrange(3), rng.randrange(500) * 8607148]
            for _ in range(12001)
        ]
        self.check(rows, gzip.compress(table(rows).encode()), 4)

    def test_no_room_at_first(self):
        rows = [[0, 0, 0, 1, 2, 3], [3, 4, 0, 1, 2, 3], [9, 9, 9, 3, 2, 1]]
        self.check(rows, table(rows), 0)

    @unittest.skipUnless(PUBLISHED.exists(), "GPUCOLL_DATA names no folder with the TrackML event")
    def test_trackml_event(self):
        self.assertRegex(
            self.output("detector_hits", PUBLISHED),
            "^hits: 5527\nmodules: 4083\nrefused: 97\nfullest: 11\n",
        )


@unittest.skipUnless(BACKEND == "cpu", "these stop before they need a GPU")
class Refusals(Case):
    def test_bad_files_name_their_line(self):
        for content, message in [
            ("", ":1: no hit found"),
            (HEADER, ":1: no hit found"),
            ("1,0,0,0,7,2,1\n", ":1: expected a header with a column named x"),
            ("x,y,z,volume_id,module_id\n", ":1: expected a header with a column named layer_id"),
            (HEADER + "1,0,0,0,7,2,1\n2,0,0,7,2,1\n", ":3: 6 cells, but the header has 7"),
            (HEADER + "1,0,nan,0,7,2,1\n", ":2: 'nan' is not a finite coordinate"),
            (HEADER + "1,0,,0,7,2,1\n", ":2: '' is not a finite coordinate"),
            (HEADER + "1,0,0,0,7,-2,1\n", ":2: '-2' is not a whole number"),
            (HEADER + "1,0,0,0,65536,2,1\n", ":2: 65536 is above the limit of 65535"),
        ]:
            with self.subTest(content):
                self.assert_refused(message, "detector_hits", self.file(content))

    def test_usage(self):
        self.assertIn("Usage: detector_hits", self.output("detector_hits", "--help"))
        self.assert_refused("give one FILE", "detector_hits", status=2)
        self.assert_refused("--capacity takes", "detector_hits", "--capacity=-1", "-", status=2)


if __name__ == "__main__":
    main()
