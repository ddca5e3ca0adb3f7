"""Where the command starts."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["query"]:
        # Starting a worker takes as long as importing the command line, so the two go side by side.
        from scholargraph.sparql.starting import start_spare

        start_spare()
    from scholargraph.cli import run

    run()


if __name__ == "__main__":
    main()
