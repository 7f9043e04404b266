from ._builtins import BUILTINS as BUILTINS
from ._builtins import Builtin as Builtin
