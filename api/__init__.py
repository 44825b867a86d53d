"""The scripting interface: all that a button can do."""
# ruff: noqa: F403

from .analysis import *
from .baking import *
from .bodies import *
from .coordinates import *
from .dragging import *
from .elements import *
from .files import *
from .flexible import *
from .rigging import *
from .scaling import *
from .struts import *
