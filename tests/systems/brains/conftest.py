from tests.behavior.rig import rig  # noqa: F401
