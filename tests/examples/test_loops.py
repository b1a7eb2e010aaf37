"""The examples that are made of loop bodies. Each checks itself against a serial loop."""

from harness import Case, main


class Loops(Case):
    def test_particles(self):
        for count, steps in (1, 1), (1000, 700), (700001, 3):
            lines = self.output("particles", count, steps).splitlines()
            self.assertEqual((lines[0], lines[-1]), (f"particles: {count}", "serial loop: agrees"))
            # Masses average 2, and the square of each part of a velocity 1/12.
            if count > 1:
                self.assertAlmostEqual(float(lines[1].split()[1]) / count, 0.25, delta=0.02)

    def test_conjugate_gradients(self):
        # One cell solves 6x = 1. In a cube of two, each cell has three neighbours like itself.
        for side, centre in (1, 1 / 6), (2, 1 / 3), (63, 0.0562 * 64**2):
            lines = self.output("conjugate_gradients", side).splitlines()
            self.assertEqual((lines[0], lines[-1]), (f"unknowns: {side**3}", "serial loop: agrees"))
            self.assertAlmostEqual(float(lines[2].split()[1]) / centre, 1, delta=0.001)

    def test_bad_arguments(self):
        self.assert_refused("COUNT", "particles", "many", status=2)
        self.assert_refused("SIDE", "conjugate_gradients", 0, status=2)


if __name__ == "__main__":
    main()
