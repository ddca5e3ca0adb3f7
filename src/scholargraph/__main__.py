"""Where the command starts."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["query"]:
        # Starting a worker takes as long as importing the command line, so the two go side by side.
        from scholargraph.sparql.starting import start_spare

        start_spare()
    from scholargraph.cli import run

    try:
        run()
    finally:
        gc.freeze()  # or Python searches every module for garbage as it exits: a tenth of a short command


if __name__ == "__main__":
    main()
