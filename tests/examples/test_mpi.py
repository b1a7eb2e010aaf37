"""mpi_bfs and mpi_groupby give the serial answers, on ranks of this machine."""

import os
import random
import re
from collections import Counter

from harness import DATA, KARATE, Case, main, random_bits, run

# Open MPI: shared memory only, more ranks than cores, and as root in a container.
os.environ.update(
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_btl_vader_single_copy_mechanism="none",
    OMPI_MCA_oob_tcp_if_include="lo",
    OMPI_MCA_plm_rsh_agent="false",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    OMPI_MCA_mpi_yield_when_idle="1",
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMP_NUM_THREADS="1",
)


def on(ranks):
    return ("mpiexec", "-n", str(ranks))


class Search(Case):
    def check(self, rank_counts, *arguments):
        expected = self.output("bfs", "--components", *arguments)
        for ranks in rank_counts:
            with self.subTest(ranks=ranks):
                got = self.output("mpi_bfs", "--components", *arguments, launcher=on(ranks))
                self.assertEqual(got, expected)

    def test_karate_from_standard_input(self):
        text = (DATA / "karate.txt").read_bytes()
        self.assertEqual(self.output("mpi_bfs", "-", stdin=text, launcher=on(2)), KARATE)

    def test_sparse_ids_over_several_deals(self):
        rng = random.Random(1)
        ids = [rng.getrandbits(64) for _ in range(90000)]
        edges = [(rng.choice(ids), rng.choice(ids)) for _ in range(98304)]
        path = self.file("".join(f"{a},{b}\n" for a, b in edges))
        self.check([1, 2, 4], "--source", edges[0][0], path)

    def test_kronecker_in_uneven_shares(self):
        self.check([3], "--kronecker", 12)

    def test_fewer_edges_than_ranks(self):
        self.check([4], self.file("5 6\n6 9\n"))

    def test_a_bad_line_stops_every_rank(self):
        self.assert_refused("input.txt:2: ", "mpi_bfs", self.file("1 2\n3 x\n"), launcher=on(2))


def serial_groups(rows, keys, skew):
    counts, totals = Counter(), Counter()
    for row in range(rows):
        hot = random_bits(3 * row) % 100 < skew
        key = random_bits(0 if hot else random_bits(3 * row + 1) % keys)
        counts[key] += 1
        totals[key] += random_bits(3 * row + 2) % 1000
    return sorted(f"{key} {counts[key]} {totals[key]}" for key in counts)


class GroupBy(Case):
    def check(self, ranks, rows, keys, skew=0):
        """Returns how many groups each rank held."""
        options = ["--rows", rows, "--keys", keys, "--skew", skew, "--list"]
        status, out, err = run("mpi_groupby", *options, launcher=on(ranks))
        self.assertEqual(status, 0, err)
        *groups, group_count, row_count = out.splitlines()
        self.assertEqual(sorted(groups), serial_groups(rows, keys, skew))
        self.assertEqual([group_count, row_count], [f"groups: {len(groups)}", f"rows: {rows}"])
        held = [int(count) for count in re.findall(r"rank \d+ holds (\d+) groups", err)]
        self.assertEqual((len(held), sum(held)), (ranks, len(groups)))
        return held

    def test_skewed_keys_are_shared_out_evenly(self):
        for ranks in 1, 2, 5:
            with self.subTest(ranks=ranks):
                held = self.check(ranks, rows=50001, keys=20000, skew=70)
                self.assertLess(max(held), 1.1 * min(held))

    def test_ranks_with_no_rows_or_no_keys(self):
        self.check(5, rows=3, keys=2**64 - 1)
        self.assertEqual(sorted(self.check(5, rows=1000, keys=1)), [0, 0, 0, 0, 1])
        self.check(2, rows=0, keys=5)

    def test_the_plain_report(self):
        printed = self.output("mpi_groupby", "--rows", 3000, "--keys", 2000, launcher=on(4))
        self.assertEqual(printed, f"groups: {len(serial_groups(3000, 2000, 0))}\nrows: 3000\n")

    def assert_every_rank_says(self, message, program, *options):
        status, out, err = run(program, *options, launcher=on(2))
        self.assertEqual((status, out, err.count(message)), (1, "", 2), err)

    def test_too_much_to_send_is_refused_before_any_row_is_made(self):
        for rows, share in (2**32 - 1, 2**31), (2**64 - 1, 2**63):
            message = f"would send {share} items at once, and MPI's limit is {2**31 - 1}"
            self.assert_every_rank_says(message, "mpi_groupby", "--rows", rows, "--keys", 9)

    def test_too_much_for_one_rank_to_receive(self):
        program, skew = "../tests/examples/mpi_groupby_1000", ["--keys", 9, "--skew", 100]
        printed = self.output(program, "--rows", 1000, *skew, launcher=on(2))
        self.assertEqual(printed, "groups: 1\nrows: 1000\n")
        self.assert_every_rank_says("would receive 1001 items", program, "--rows", 1001, *skew)

    def test_bad_command_lines(self):
        for message, *options in (
            ("give --rows N and --keys K", "--keys", 5),
            ("give --rows N and --keys K", "--rows", 5, "--keys", 5, "file"),
            ("--keys takes a whole number from 1", "--rows", 5, "--keys", 0),
            ("--skew takes a whole number from 0 to 100", "--skew", 101),
        ):
            self.assert_refused(message, "mpi_groupby", *options, status=2)


if __name__ == "__main__":
    main()
