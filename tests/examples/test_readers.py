"""Files as people save them read like clean ones, and bad ones are refused by file and line."""

import bz2
import gzip
import lzma

from harness import DATA, KARATE, Case, main, run

TEXT = (DATA / "karate.txt").read_text()
EDGES = [line.split() for line in TEXT.splitlines() if line[0] != "#"]
MATRIX = "%%MatrixMarket matrix coordinate pattern symmetric\n% note\n"
TRIANGLE = "3 3\n2 3\n1 3\n1 2\n"  # in METIS form
PATH = "vertices: 3\nedges: 2\nsource: 1\nreached: 3\nlevels: 1 1 1\n"


def rows(pattern):
    return "".join(pattern.format(a=a, b=b, n=n + 500) for n, (a, b) in enumerate(EDGES))


class EdgeLists(Case):
    def test_forms(self):
        csv = rows("{a},{b}\n")
        forms = {
            "no last line end": TEXT.rstrip(),
            "crlf and mark": "\ufeff" + rows("{a}\t{b}\r\n"),
            "cr": rows("{a} {b}\r"),
            "gzip": gzip.compress(TEXT.encode()),
            "konect": "% sym unweighted\n% 78 34 34\n" + rows("{a} {b} 1 {n} \n"),
            "aligned": rows("  {a:>4}\t\t{b:>4}\n"),
            "networkx": rows("{a} {b} {{'weight': 4, 'x': 1}}\n"),
            "title": "Karate club, from Zachary's study\n,,\n\nid_1,id_2\n" + csv + ",,\n",
            "semicolons": "sep=;\na;b;weight\n" + rows("{a};{b};0,5\n"),
            "quotes": '"from","to"\n"# a note, quoted"\n' + rows('"{a}", "{b}"\n"",""\n'),
            "comments": rows("{a},{b} # why\n// more\n"),
            "line breaks in a cell": "a,b,note\n" + rows('{a},{b},"one\r\n98,99,""two""\n\n"\n'),
            "and in a header or label": '"the\nlabel",from,to\n' + rows('"x\n# y",{a},{b}\n'),
            "and between spaces": rows('{a} {b} "one\n98 99"\n'),
            "quotes that open no cell": '# a, "b\n' + rows('{a},{b},5" or "6 # c, "d\n'),
            "floats": rows("{a}.0,+{b}\n"),
            "numpy": "".join(f"{int(a):.18e} {int(b):f}\n" for a, b in EDGES),
            "pandas index": ",a,b\n" + rows("{n},{a},{b}\n"),
            "r row names": '"","a","b"\n' + rows('"{n}",{a},{b}\n'),
            "named columns": "Id,Target,Source\n" + rows("{n},{b},{a}\n"),
            "labels first": "Edge name\tSource\tTarget\n" + rows("the edge\t{a}\t{b}\n"),
            "r write.table": '"a" "b"\n' + rows('"{n}" {a} {b}\n'),
            "numbered rows": "#,Source,Target\n" + rows("{n},{a},{b}\n"),
            "some weights left out": "a,b,w\n" + csv.replace("\n", ",7\n", 5),
            "empty weights": rows("{a}\t{b}\t\n").replace("\t\n", "\t7\n", 5),
            "joined files": "\ufeffa,b\n" + csv.replace("\n1,", "\n\ufeffa,b\n1,", 1),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.output("bfs", self.file(content)), KARATE)

    def test_standard_input(self):
        self.assertEqual(self.output("bfs", "-", stdin=TEXT.encode()), KARATE)
        self.assert_refused("standard input:2: ", "bfs", "-", stdin=b"1 2\nx\n")

    def test_a_size_line_is_no_edge(self):
        body = "9 9 2\n2 1\n3 2\n"
        self.assertEqual(self.output("bfs", self.file(MATRIX + body)), PATH)
        self.assertEqual(self.output("bfs", self.file(body, "bare.mtx")), PATH)

    def test_two_sides_have_their_own_ids(self):
        apart = "vertices: 4\nedges: 2\nsource: 1\nreached: 2\nlevels: 1 1\ncomponents: 2\n"
        general = "%%MatrixMarket matrix coordinate pattern general\n"
        for content in [
            "% bip unweighted\n1 2\n2 1\n",
            "% bip posweighted\n% 2 2 2\n1 2 5\n% bip posweighted\n2 1 5\n",
            "% bip\u00a0unweighted\n1 2\n2 1\n",
            '"% bip unweighted",\n1,2\n2,1\n',
            general + "2 3 2\n1 2\n2 3\n",
            general + "% kind: bipartite graph\n2 2 2\n1 2\n2 1\n",
            "userId,movieId,rating\n1,2,4.5\n2,1,3\n",
        ]:
            with self.subTest(content):
                self.assertEqual(self.output("bfs", "--components", self.file(content)), apart)

    def test_a_source_on_the_second_side(self):
        path = self.file("% bip unweighted\n1 1\n2 1\n")
        self.assertIn("10^19 is added", run("bfs", path)[2])
        self.assertIn("levels: 1 1 1\n", self.output("bfs", "--source", 1, path))
        self.assertIn("levels: 1 2\n", self.output("bfs", "--source", 10**19 + 1, path))

    def test_other_formats_are_named(self):
        for name, content, form in [
            ("triangle.graph", TRIANGLE, "METIS"),
            ("edge.METIS.gz", gzip.compress(b"2 1\n2\n1\n"), "METIS"),
            ("a.hgr", "2 3\n1 2\n2 3\n", "hMETIS"),
            ("a.adjlist", "1 2 3\n2 3 4\n", "an adjacency list"),
            ("a.tgf", "1 10\n2 20\n#\n1 2\n", "Trivial Graph Format"),
            ("a", TRIANGLE, "METIS"),
            ("a", "4 6 0\n2 3 4\n1 3 4\n1 2 4\n1 2 3\n", "METIS"),
            ("a", "4 4\n2 3 4\n1 3\n1 2\n1\n", "METIS or an adjacency list"),
            ("a", "5 3\n1 2\n2 3\n4 5\n", "METIS or a list under its counts"),
            ("a", "4 4 3\n2 1 7\n3 1 7\n4 2 7\n", "Matrix Market without its banner"),
            ("a", "0 1 1\n1 0 1\n1 1 0\n", "an adjacency matrix"),
            ("a", ",a,b,c\na,0,5,2\nb,5,0,9\nc,2,9,0\n", "an adjacency matrix"),
            ("a", "1: 2 3\n", "an adjacency list"),
            ("a", "c a remark\np edge 2 1\ne 1 2\n", "DIMACS"),
            ("a", "*Vertices 2\n1 7\n2 8\n*Edges\n1 2\n", "Pajek"),
            ("a", "graph [\n  node [\n", "GML"),
            ("a", "digraph G {\n1 -> 2\n}\n", "Graphviz DOT"),
            ("a", '<?xml version="1.0"?>\n', "XML"),
            ("a", "[[1, 2], [2, 3]]\n", "JSON"),
            ("a", "DL n=2\ndata:\n0 1\n1 0\n", "UCINET DL"),
            ("a", "nodedef>name,size\n1,5\n", "GDF"),
            ("a", "NAME: a\nNODE_COORD_SECTION\n1 40 50\n", "TSPLIB"),
        ]:
            with self.subTest(name=name, content=content):
                self.assert_refused("looks like " + form, "bfs", self.file(content, name))
        self.assert_refused("METIS", "bfs", "-", stdin=b"3 2\n2\n1 3\n2\n")

    def test_a_header_or_banner_overrules_a_guess(self):
        for top in ["source target\n", "% sym unweighted\n"]:
            self.assertIn("edges: 4\n", self.output("bfs", self.file(top + TRIANGLE, "a.graph")))

    def test_further_header_rows_move_no_column(self):
        apart = "vertices: 4\nedges: 2\nsource: 1\nreached: 2\nlevels: 1 1\n"
        plain, numbered = "1,2,7\n3,4,7\n", "7,1,2\n7,3,4\n"
        for content in [
            "Source,Target,Weight\n,,kg\n" + plain,
            "a,b,w\n,,kg\n" + plain,
            "a,b,w\n-,-,kg\n" + plain,
            "Source,Target,Weight\n,id,kg\n" + plain,
            "Weight,Source,Target\nkg,id,id\n" + numbered,
            ",Ends,Ends\nSource,Target,Weight\n" + plain,
            ",a,b\nindex,,\n" + numbered,
            "Links from pages to pages\na,b,w\n" + plain,
            "Cats, dogs, and mice\n\n,a,b\n" + numbered,
            "a,b,w\n,,kg\n1,2,7\na,b,w\n,,kg\n3,4,7\n",
        ]:
            with self.subTest(content):
                self.assertEqual(self.output("bfs", self.file(content)), apart)

    def test_a_remark_is_no_banner(self):
        edges = "2 1\n3 2\n"
        for remark in [
            "% MatrixMarket export\n",
            "% MatrixMarket matrix coordinate files were its source\n",
            "% bip is not what this is\n",
        ]:
            for content in [MATRIX + remark + "3 3 2\n" + edges, remark + edges]:
                with self.subTest(content):
                    self.assertEqual(self.output("bfs", self.file(content)), PATH)
        for top in [MATRIX[1:], "% " + MATRIX[2:], MATRIX + "%%MatrixMarket export\n"]:
            with self.subTest(top):
                self.assertEqual(self.output("bfs", self.file(top + "3 3 2\n" + edges)), PATH)

    def test_a_header_is_reported(self):
        self.assertIn("input.txt:2: read as a header", run("bfs", self.file("\na b\n1 2\n"))[2])

    def test_refusals(self):
        for content, message in [
            ("", "1: no edge"),
            ("# only\na,b\n", "2: no edge"),
            ("alice bob\n" * 2 + "".join(f"p{n} q\n" for n in range(99)), "18: 'p15' is not"),
            ("1 2\nx y\n", "2: 'x' is not"),
            ("O 1\n1 2\n", "1: 'O' is not"),
            ("1 l\n1 2\n", "1: 'l' is not"),
            ("1x 2y\n1 2\n", "1: '1x' is not"),
            ("-1 2\n1 2\n", "1: '-1' is not"),
            ("7\n1 2\n", "1: expected two vertex ids"),
            (",2\n1,2\n", "1: expected two vertex ids"),
            ("1,2,3\r\n\r\n1,,3\r\n", "3: expected two vertex ids"),
            ("1\t2\t3\n1\t\t3\n", "2: expected two vertex ids"),
            ("1,2\n#N/A,3\n", "2: '#N/A' is not"),
            ("a,b\nabout 1,2\n3,4\n", "2: 'about' is not"),
            ("1.25e1 2\n", "1: '1.25e1' is not"),
            ("1 2e19\n", "1: 2e19 is above the limit"),
            ("1.5 2\n", "1: '1.5' is not"),
            ("1.000;2\n", "1: '1.000' is not"),
            ("1,234;5\n", "1: '234;5' is not"),
            ('"1,234","5"\n', "1: '1,234' is not a whole number of 0 or more, in plain digits; re"),
            ("1 234\t5\n", "1: '1 234' is not"),
            ("source,target\n1,234,5\n", "2: 3 cells, but the header has 2"),
            ("a,b,w\n,id,kg\n1,2,7\n", "3: the header rows above disagree"),
            ("% sym\n1 2\n% bip\n1 2\n", "3: a bipartite graph is joined"),
            (f"% bip\n{10**19} 1\n", f"2: {10**19} is above the limit"),
            (f"% bip\n1 {2**64 - 10**19}\n", f"2: {2**64 - 10**19} is above the limit"),
            ("1 2\n" + MATRIX, "2: a Matrix Market banner below the data"),
            ("1,1.23457E+11\n", "1: '1.23457E+11' is not"),
            (f"1 {2**64}\n", f"1: {2**64} is above the limit"),
            ("1 2\n" + "9" * 2**21, "2: the line is longer than the limit"),
            ("1 2\n".encode("utf-16"), "1: a zero byte"),
            (gzip.compress(b"1 2\n")[:-6], "1: the gzip data is damaged"),
            (bz2.compress(b"1 2\n"), "1: the file is compressed with bzip2"),
            (lzma.compress(b"1 2\n"), "1: the file is compressed with xz"),
            (b"\x28\xb5\x2f\xfd\x04", "1: the file is compressed with zstd"),
            (b"PK\3\4\x14\0", "1: the file is compressed with zip"),
            ('1,2,"a\n3,4,b\n', "2: the quote on line 1 is never closed"),
            ('1,2,"a\n3,4,"b"\n', "2: the quote on line 1 is not closed at a cell's end"),
            (MATRIX + "2 1\n", "3: expected a Matrix Market size line"),
            (MATRIX + "3 3 2\n2 1\n", "4: the file ends after 1 of"),
            (MATRIX + "3 3 1\n2 1\n3 1\n", "5: more entries than"),
            (MATRIX + "3 3 1\n4 1\n", "4: 4 is past the size"),
            ("%%MatrixMarket matrix array real general\n2 2\n", "1: only Matrix Market's"),
        ]:
            with self.subTest(message):
                self.assert_refused("input.txt:" + message, "bfs", self.file(content))

    def test_no_file(self):
        self.assert_refused("absent: No such file", "bfs", self.folder / "absent")
        self.assert_refused("Is a directory", "bfs", self.folder)


class IntegerLists(Case):
    def test_forms(self):
        other = self.file("3,5,70", "other.txt")
        for content in [
            "1,3,70\n",
            "70, 3, 1, 3,",
            "[1, 3, 7e+01]",
            "\ufeff1;3;70\r\n",
            '# a note, 5\n"1","3"\n\n"70"',
            "Rows of 2024\nid\n1\n3\n70\n",
            "1," * 2**20 + "3 70",
            gzip.compress(b"1\t3\t70"),
        ]:
            with self.subTest(content[:30]):
                self.assertEqual(
                    self.output("bitmap_query", self.file(content), other),
                    "total: 6\nunion: 4\nand: 2\nxor: 2\n",
                )

    def test_a_number_is_never_cut_up(self):
        for content, message in [
            ('"1,234"\n"5,678"\n', "1: '1,234'"),
            ('7,"1,234,567",8', "1: '1,234,567'"),
            ("['1,234']\n7\n", "1: '1,234'"),
            ('"1,23,456"', "1: '1,23,456'"),
            ('"1,234.00"', "1: '1,234.00'"),
            ('"1 234"', "1: '1 234'"),
            ('"2,5"', "1: '2,5'"),
            ("7;1,234\n8\n", "1: '1,234'"),
            ("1'234", "1: '1'234'"),
            ("1,000", "1: '1,000'"),
            ("7\n1,234\n5,678\n", "3: '1,234'"),
            ("7 1,234", "1: '1,234'"),
        ]:
            with self.subTest(content):
                self.assert_refused(
                    f"input.txt:{message} may be one number", "bitmap_query", self.file(content)
                )

    def test_lists_that_resemble_one_number(self):
        for content, total in [
            ("1,234\n", 2),
            ('"1","234"\n"5","678"\n', 4),
            ("1, 234\n5, 678\n", 4),
            ("1,234\n5,67\n", 4),
            ("[[1,234],[5,678]]", 4),
            ("100 200 300\n400 500 600\n", 6),
            ('"1,3,70"', 3),
        ]:
            with self.subTest(content):
                self.assertIn(f"total: {total}\n", self.output("bitmap_query", self.file(content)))

    def test_refusals(self):
        for content, message in [
            ("1,2\n3,x\n", "2: 'x' is not"),
            ("O,1,2\n", "1: 'O' is not"),
            ("1,#REF!,3\n", "1: '#REF!,3' is a spreadsheet's error"),
            ("-1\n", "1: '-1' is not"),
            ("1,2.5\n", "1: '2.5' is not"),
            ("4294967296\n", "1: 4294967296 is above the limit of 4294967295"),
            ("9" * 99, f"1: '{'9' * 20}...' is longer than the limit"),
            ("some\nprose\n", "2: the file holds text, but no integer"),
        ]:
            with self.subTest(message):
                self.assert_refused("input.txt:" + message, "bitmap_query", self.file(content))


class Sequences(Case):
    def test_forms(self):
        for content in [
            ">a\nACGTAC\n>b\nGTANACG\n",
            "\ufeff>a one\r\nacg\r\nTAC\r\n\r\n>b\r\ngta\r\nnacg",
            "; note\n>a\nACG TAC \n;note\n>empty\n>b\nGTA-ACG\n",
            ">rna\nACGUAC\n>b\nguanacg\n",
            ">a\nACGTAC>b\nGTANACG\n",
            "@a\nACGTAC\n+a\n@+>III\n@none\n\n+\n\n@b\nGTAN\nACG\n+\nIIII\n@II\n\n",
            gzip.compress(b">a\nACGTAC\n") + gzip.compress(b">b\nGTANACG\n"),
        ]:
            with self.subTest(content):
                path = self.file(content)
                self.assertEqual(
                    self.output("kmer_index", "-k", 3, path, path),
                    "kmers: 6\nhits: 10\nreads with a hit: 2\n",
                )

    def test_no_reads(self):
        for content in ["", "\n", gzip.compress(b"")]:
            with self.subTest(content):
                empty = self.file(content)
                self.assertEqual(
                    self.output("kmer_index", DATA / "dwv.fasta", empty),
                    "kmers: 9113\nhits: 0\nreads with a hit: 0\n",
                )
                self.assert_refused("no FASTA or FASTQ", "kmer_index", empty, DATA / "dwv.fasta")

    def test_rna_matches_dna(self):
        dna = DATA / "dwv.fasta"
        rna = self.file(dna.read_text().replace("T", "U"))
        expected = self.output("kmer_index", dna, dna)
        self.assertEqual(self.output("kmer_index", rna, dna), expected)
        self.assertEqual(self.output("kmer_index", dna, rna), expected)

    def test_refusals(self):
        for content, message in [
            (bz2.compress(b">a\nAC\n"), "1: the file is compressed with bzip2"),
            ("ACGT\n", "1: expected a record"),
            (">a\nAC\nG7T\n", "3: '7' is not a base"),
            (">" + "a" * 2**21, "1: the line is longer than the limit"),
            ("@a\nACGT\n", "2: read 1 ends before its '+' line"),
            ("@a\nACGT\n+\nII\n", "4: read 1 has 4 bases"),
            ("@a\nACGT\n+\nIIIII\n@b\n", "4: read 1 has 4 bases"),
        ]:
            with self.subTest(message):
                reads = self.file(content)
                self.assert_refused("input.txt:" + message, "kmer_index", DATA / "dwv.fasta", reads)


class CommandLines(Case):
    def test_help(self):
        for program in ["bfs", "bitmap_query", "kmer_index"]:
            self.assertIn(f"Usage: {program} ", self.output(program, "--help"))
            self.assert_refused("--help", program, status=2)
            self.assert_refused("--help", program, "--nonsense", status=2)

    def test_values(self):
        self.assert_refused("from 1 to 31", "kmer_index", "-k", 32, "a", "b", status=2)
        self.assert_refused("from 1 to 31", "bfs", "--kronecker", 0, status=2)
        self.assert_refused("not '-1'", "bfs", "--source", -1, "a", status=2)
        self.assert_refused("one FILE", "bfs", "--kronecker", 4, "a", status=2)


if __name__ == "__main__":
    main()
