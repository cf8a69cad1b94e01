"""A walker takes k random steps: what are the chances, and in how many ways?

Make a `Board` or a `Chain`, and ask it a question. Probabilities never underflow and carry their
error, counts never wrap, and k may be as large as 10**18.

>>> board = kstep.Board(8, piece="knight")
>>> f"{board.survive(start=(0, 0), steps=5000):.3e}"
'4.394e-622'
>>> board.count(start=(0, 0), to=(7, 7), steps=6)
108
"""

from . import _native
from ._board import Board
from ._chain import Chain
from ._classic import knight_probability, number_of_ways
from ._description import Description
from ._display import Plot
from ._errors import Error, InputError, LimitError, NoteWarning, RangeWarning
from ._options import Options, StudyOptions
from ._plan import Plan
from ._questions import Model
from ._real import Real
from ._results import Class, Guess, Lumping, Recurrence
from ._states import LOST
from ._table import Table

__version__: str = _native.VERSION

__all__ = [
    "LOST",
    "Board",
    "Chain",
    "Class",
    "Description",
    "Error",
    "Guess",
    "InputError",
    "LimitError",
    "Lumping",
    "Model",
    "NoteWarning",
    "Options",
    "Plan",
    "Plot",
    "RangeWarning",
    "Real",
    "Recurrence",
    "StudyOptions",
    "Table",
    "knight_probability",
    "number_of_ways",
]

# Pickles and tracebacks then hold only public names, and the private modules are free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
