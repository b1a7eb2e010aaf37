"""The published answers for real data sets. $GPUCOLL_DATA names a folder that holds them."""

import os
import re
import sys
import tarfile
from pathlib import Path

from harness import SKIPPED, Case, main

FOLDER = Path(os.environ.get("GPUCOLL_DATA", ""))
GRAPHS = {
    "netscience.mtx": (1461, 2742, 1, 4, "1 2 1", 268),
    "wiki-Vote.txt": (7115, 103689, 3, 7066, "1 51 1198 4478 1323 15", 24),
    "musae_facebook_edges.csv": (
        *(22470, 171002, 0, 22470),
        *("1 1 50 208 1940 10038 7771 1979 379 88 13 2", 1),
    ),
}


class Published(Case):
    def test_graphs(self):
        report = "vertices: {}\nedges: {}\nsource: {}\nreached: {}\nlevels: {}\ncomponents: {}\n"
        for name, figures in GRAPHS.items():
            with self.subTest(name):
                got = self.output("bfs", "--components", FOLDER / "graphs" / name)
                self.assertEqual(got, report.format(*figures))

    def test_reads(self):
        files = [FOLDER / "genomes" / n for n in ["dwv.fasta", "SRR059298_first10000.fastq.gz"]]
        self.assertEqual(
            self.output("kmer_index", *files), "kmers: 9113\nhits: 89846\nreads with a hit: 3632\n"
        )

    def test_bitmaps(self):
        paths = {}
        with tarfile.open(FOLDER / "bitmaps" / "wikileaks-noquotes.tar.gz") as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                number = int(re.search(r"\d+", member.name)[0])
                paths[number] = self.file(archive.extractfile(member).read(), f"{number}.txt")
        self.assertEqual(
            self.output("bitmap_query", *(paths[number] for number in sorted(paths))),
            "total: 275355\nunion: 242540\nand: 180\nxor: 545186\n",
        )


if __name__ == "__main__":
    if not os.environ.get("GPUCOLL_DATA"):
        print("$GPUCOLL_DATA is not set")
        sys.exit(SKIPPED)
    main()
