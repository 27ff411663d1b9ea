"""Importing BehaviorTree.CPP's XML."""
