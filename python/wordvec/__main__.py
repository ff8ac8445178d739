"""`python -m wordvec`, the same as the `wordvec` command."""

from wordvec._cli import main

if __name__ == "__main__":
    main(prog_name="wordvec")
