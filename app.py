"""Run ``python app.py`` for the demo, or with any arguments of the ``tremorlens`` command."""

from tremorlens.cli import main

if __name__ == "__main__":
    main()
