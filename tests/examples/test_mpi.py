"""mpi_bfs prints what bfs prints, on ranks of this machine."""

import os
import random

from harness import DATA, KARATE, Case, main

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


class Ranks(Case):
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


if __name__ == "__main__":
    main()
