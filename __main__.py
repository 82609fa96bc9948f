"""``python -m tremorlens``, for systems where pip puts its commands outside the PATH."""

from tremorlens.cli import main

if __name__ == "__main__":
    main()
