import math

import pytest

from treeai import Position, distance


def test_a_position_is_a_vector_that_equals_a_list_of_its_numbers():
    assert 2 * (Position((1, 2)) + Position((0, 0, 3))) - [1, 1] == [1, 3, 6]
    assert {Position((1, 2)): "here"}[1, 2] == "here"


@pytest.mark.parametrize(
    "coordinates", [(), (1,), (1, 2, 3, 4), "12", (0, math.nan), (math.inf, 0), (10**400, 0), None]
)
def test_a_position_is_two_or_three_finite_numbers(coordinates):
    with pytest.raises(ValueError, match="two or three finite numbers"):
        Position(coordinates)


def test_a_flat_position_is_at_height_zero():
    assert (distance((0, 0), (3, 4)), distance((0, 0), (2, 3, 6))) == (5, 7)


def test_a_position_takes_its_coordinates_either_way():
    assert Position(1, 2, 3) == Position([1, 2, 3])
