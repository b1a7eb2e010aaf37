"""The machine keeps its state in registers.  Usage: test_registers.py NVCC [FLAG...]

Once its switch has too many cases, nvcc silently puts the state on the stack.
"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "kernels/machine/machine.cu"
# The sine's slow path takes 40 bytes, and the smallest state would add 96.
MOST_STACK_BYTES = 100


class Registers(unittest.TestCase):
    def test_no_kernel_has_its_state_on_the_stack(self):
        with tempfile.TemporaryDirectory() as folder:
            command = [*sys.argv[1:], "-std=c++17", "-O3", "--resource-usage", "-cubin", SOURCE]
            result = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, check=False
            )
        self.assertEqual(result.returncode, 0, result.stderr)
        frames = re.findall(r"for (\w*machine_kernel\w*)\s+(\d+) bytes stack frame", result.stderr)
        self.assertTrue(frames, result.stderr)
        for kernel, size in frames:
            self.assertLessEqual(int(size), MOST_STACK_BYTES, kernel)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
