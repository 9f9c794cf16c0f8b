# For type checkers and editors: the names that `__init__.py` loads on first use.
from mogstudio.clips.clip import Clip as Clip
from mogstudio.clips.opening import open_clip as open_clip
from mogstudio.clips.readers.arrays import ArrayClip as ArrayClip
from mogstudio.clips.scope import CleanStart as CleanStart
from mogstudio.clips.scope import Scope as Scope
from mogstudio.errors import Cancelled as Cancelled
from mogstudio.errors import InputError as InputError
from mogstudio.evaluation.metrics import Counts as Counts
from mogstudio.evaluation.metrics import count as count
from mogstudio.evaluation.objects import find_objects as find_objects
from mogstudio.experiments.api import masks as masks
from mogstudio.experiments.api import objects as objects
from mogstudio.experiments.api import score as score
from mogstudio.experiments.api import sweep as sweep
from mogstudio.experiments.api import tune as tune
from mogstudio.experiments.experiment import Experiment as Experiment
from mogstudio.experiments.experiment import Pane as Pane
from mogstudio.experiments.file import load_experiment as load_experiment
from mogstudio.experiments.file import save_experiment as save_experiment
from mogstudio.inspection.pixel_trace import trace as trace
from mogstudio.methods.method import Method as Method
from mogstudio.methods.model import create as create
from mogstudio.methods.parameters import Parameter as Parameter
from mogstudio.methods.plugins import load_plugin as load_plugin
from mogstudio.methods.recipe import Recipe as Recipe
from mogstudio.methods.method import SHADOW as SHADOW
from mogstudio.methods.parameters import Stage as Stage
from mogstudio.methods.plugins import register as register
from mogstudio.methods.readings import Map as Map
from mogstudio.methods.readings import Mixture as Mixture
from mogstudio.methods.readings import Reading as Reading
from mogstudio.methods.readings import Step as Step
from mogstudio.methods.readings import Trace as Trace
from mogstudio.methods.registry import find_method as find_method

__version__: str
