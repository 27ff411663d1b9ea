"""Actors, their bodies, and the indexes that find them."""

from treeai._core.actors.actor import (
    BUILT_IN_ATTRIBUTES,
    HIDDEN_ATTRIBUTES,
    SENSED_ATTRIBUTES,
    SIDES,
    WRITABLE_ATTRIBUTES,
    Actor,
    actor_id,
    attach_brain,
    attach_commands,
    check_property_name,
    is_id,
)
from treeai._core.actors.binding import Binding, check_binding
from treeai._core.actors.bodies import bound_labels, is_entity, is_position_bound, property_names, readable_names
from treeai._core.actors.brain import Brain, gates_orders
from treeai._core.actors.geometry import ORIGIN, Position, coordinates, distance, flat_coordinates, position_of
from treeai._core.actors.ground import DEFAULT_BOUNDS, Bounds, Ground, Up
from treeai._core.actors.labels import LABELS, set_label
from treeai._core.actors.order import Order, order_text
from treeai._core.actors.roster import Roster
from treeai._core.actors.tags import NO_TAGS, Tags, check_tag, fold, matches, queries_of, with_parents
from treeai._core.actors.target import (
    StandsForTarget,
    Target,
    as_target,
    follow,
    given_position,
    key_of,
    location,
    move,
    parts_of,
)
