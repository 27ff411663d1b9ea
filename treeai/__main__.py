"""`python -m treeai`."""

from treeai._tools.cli.main import main

if __name__ == "__main__":
    main()
