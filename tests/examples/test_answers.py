"""The examples' results on one back end, against plain Python."""

import gzip
import random
from collections import Counter, defaultdict
from itertools import pairwise

from harness import DATA, KARATE, Case, main, random_bits


def search(neighbours, source, seen):
    sizes, level = [], {source}
    while level:
        sizes.append(len(level))
        seen |= level
        level = {w for v in level for w in neighbours[v] if w not in seen}
    return sizes


def graph_report(edges, source=None):
    neighbours = defaultdict(list)
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    source = min(neighbours) if source is None else source
    sizes, seen = search(neighbours, source, set()), set()
    components = sum(bool(search(neighbours, v, seen)) for v in neighbours if v not in seen)
    return (
        f"vertices: {len(neighbours)}\nedges: {len(edges)}\nsource: {source}\n"
        f"reached: {sum(sizes)}\nlevels: {' '.join(map(str, sizes))}\ncomponents: {components}\n"
    )


def kronecker(scale):
    for edge in range(16 << scale):
        row = column = 0
        for k in range((scale + 3) // 4 * 4):
            draw = random_bits(edge * 8 + k // 4) >> k % 4 * 16 & 0xFFFF
            quadrant = sum(draw >= 65536 * share // 100 for share in (57, 76, 95))
            row, column = 2 * row + quadrant // 2, 2 * column + quadrant % 2
        yield row * 2654435761 % 2**scale, column * 2654435761 % 2**scale


class Graphs(Case):
    def check(self, edges, source=None):
        path = self.file("".join(f"{a} {b}\n" for a, b in edges))
        options = [] if source is None else ["--source", source]
        self.assertEqual(
            self.output("bfs", "--components", *options, path), graph_report(edges, source)
        )

    def test_karate(self):
        self.assertEqual(self.output("bfs", DATA / "karate.txt"), KARATE)

    def test_one_loop(self):
        self.check([(7, 7)])

    def test_sparse_64_bit_ids_with_loops_and_repeats(self):
        rng = random.Random(1)
        ids = [0, 2**63, 2**64 - 1] + [rng.getrandbits(64) for _ in range(20000)]
        edges = [(rng.choice(ids), rng.choice(ids)) for _ in range(15000)]
        self.check(edges + edges[:99] + [(v, v) for v in ids[:99]] + [(0, 2**64 - 1)], 2**64 - 1)

    def test_long_shuffled_paths_and_many_components(self):
        ids = list(range(1, 120000))
        random.Random(2).shuffle(ids)
        short, long, rest = ids[:1000], ids[1000:60000], ids[60000:]
        edges = [*pairwise(short), *pairwise(long), *zip(rest[::2], rest[1::2])]
        self.check(edges, short[300])

    def test_star_around_the_largest_id(self):
        self.check([(50000, leaf) for leaf in range(50000)])

    def test_kronecker(self):
        self.assertEqual(
            self.output("bfs", "--components", "--kronecker", 9), graph_report(list(kronecker(9)))
        )

    def test_source_on_no_edge(self):
        self.assert_refused("source 34 is on no edge", "bfs", "--source", 34, DATA / "karate.txt")


class Bitmaps(Case):
    def test_sets_of_changing_size(self):
        rng = random.Random(3)
        shapes = [(0, 1), (40, 64), (5000, 100001), (0, 1), (900, 1000), (70000, 3000000), (9, 65)]
        lists = [[rng.randrange(end) for _ in range(count)] for count, end in shapes]
        paths = [self.file(",".join(map(str, v)), f"{i}.txt") for i, v in enumerate(lists)]
        sets = [set(v) for v in lists]
        pairs = list(pairwise(sets))
        self.assertEqual(
            self.output("bitmap_query", *paths),
            f"total: {sum(map(len, sets))}\nunion: {len(set().union(*sets))}\n"
            f"and: {sum(len(a & b) for a, b in pairs)}\n"
            f"xor: {sum(len(a ^ b) for a, b in pairs)}\n",
        )


def kmers(sequence, k):
    words = (sequence[i : i + k] for i in range(len(sequence) - k + 1))
    return [word for word in words if not word.strip("ACGT")]


def bases(name):
    return "".join((DATA / name).read_text().splitlines()[1:])


class Genomes(Case):
    def check(self, records, reads, k, copies=1):
        index = Counter(word for record in records for word in kmers(record, k))
        hits = [sum(index[word] for word in kmers(read, k)) for read in reads]
        genome = self.file("".join(f">g\n{record}\n" for record in records), "genome.fa")
        fastq = "".join(f"@r\n{read}\n+\n{'@' * len(read)}\n" for read in reads) * copies
        fastq = self.file(gzip.compress(fastq.encode(), 1), "reads.fq.gz")
        self.assertEqual(
            self.output("kmer_index", "-k", k, genome, fastq),
            f"kmers: {sum(index.values())}\nhits: {sum(hits) * copies}\n"
            f"reads with a hit: {sum(map(bool, hits)) * copies}\n",
        )

    def test_lambda_against_itself(self):
        path = DATA / "lambda_virus.fa"
        self.assertEqual(
            self.output("kmer_index", path, path),
            "kmers: 48487\nhits: 48487\nreads with a hit: 1\n",
        )

    def test_reads_from_two_genomes(self):
        rng = random.Random(4)
        virus, phage = bases("dwv.fasta"), bases("lambda_virus.fa")
        starts = [rng.randrange(10000) for _ in range(600)]
        reads = [rng.choice([virus, phage])[i : i + rng.randrange(150)] for i in starts]
        # The copies make more seeds than one batch holds.
        for k, copies in [(1, 1), (16, 150), (31, 1)]:
            with self.subTest(k=k):
                self.check([virus[:4000], "", virus[4000:]], reads, k, copies)

    def test_more_hits_than_32_bits_count(self):
        self.check(["T" * 70000], ["T" * 70000, "A" * 40], 31)

    def test_genome_shorter_than_k(self):
        self.check(["ACGT"], ["ACGT" * 9], 16)


if __name__ == "__main__":
    main()
