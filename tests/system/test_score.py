"""The labelled cases that need no idle machine and no outside program."""
import os
import subprocess
import sys

from harness import PIPETOP, SAMPLES, SHARED, SOURCE, Case, main


class Score(Case):
    def test_every_recorded_case_is_answered_rightly(self):
        result = subprocess.run(
            [sys.executable, "-B", "-m", "scoring", "--recorded"], capture_output=True, text=True,
            env={**os.environ, "PIPETOP": PIPETOP, "PYTHONPATH": str(SOURCE / "scripts"),
                 "PIPETOP_SAMPLES": "" if SHARED.is_dir() else str(SAMPLES)})
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertRegex(result.stdout, r"(?m)^all +[1-9]")


if __name__ == "__main__":
    main()
