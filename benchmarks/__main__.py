"""Every speed benchmark in turn: python -m benchmarks"""

import subprocess
import sys

NAMES = (
    "reading",
    "ersm_speed",
    "relevance_speed",
    "hde_against_operon",
    "xrd_speed",
    "whatif_speed",
    "scaling",
    "first_impressions",
    "browser_speed",
    "controls",
    "classroom",
)

for name in NAMES:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
