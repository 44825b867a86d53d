"""The scripting interface: all that a button can do."""
# ruff: noqa: F403

from .analysis import *
from .assemblies import *
from .baking import *
from .bodies import *
from .cameras import *
from .cars import *
from .contact import *
from .coordinates import *
from .dragging import *
from .driving import *
from .elements import *
from .files import *
from .flexible import *
from .forces import *
from .measures import *
from .pictures import *
from .recordings import *
from .rigging import *
from .rigid_bodies import *
from .robots import *
from .scaling import *
from .signals import *
from .struts import *
from .takes import *
from .vehicles import *
