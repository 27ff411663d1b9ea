"""`python -m treeai`."""

from treeai._cli.main import main

if __name__ == "__main__":
    main()
