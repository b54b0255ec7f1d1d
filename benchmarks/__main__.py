"""Time everything. From the repository's root: python -m benchmarks"""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

SECTIONS = "waits sizes commands recipes throughput fan_out devices page million".split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default all")
    parser.add_argument("--share", type=float, default=1, help="scale every count of photos")
    parser.add_argument("--folder", type=Path, help="keep generated photos here between runs")
    resolved = {"type": lambda text: Path(text).resolve()}
    parser.add_argument("--corpus", **resolved, help="the folder of cameras.csv")
    parser.add_argument("--crops", **resolved, help="crops of photos, in a folder for each camera")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PREFECT_HOME"] = f"{scratch}/prefect"
        os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        from benchmarks.inputs import Inputs

        folder = options.folder or Path(scratch, "inputs")
        inputs = Inputs(folder, options.share, options.corpus, options.crops)
        for name in options.sections or SECTIONS:
            print(f"\n## {name}\n", flush=True)
            with tempfile.TemporaryDirectory(dir=scratch) as work:
                importlib.import_module(f"benchmarks.{name}").run(inputs, Path(work))


if __name__ == "__main__":
    main()
