"""The command `warpwalk`."""

import os
import sys

from ._program import PROGRAM, environment


def main() -> None:
    os.execve(PROGRAM, [str(PROGRAM), *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
