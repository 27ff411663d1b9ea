"""The steps of one evaluation, from the sources to the orders."""
