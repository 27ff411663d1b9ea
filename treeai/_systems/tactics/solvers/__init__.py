"""The allocators, and the table of scores that they solve."""
