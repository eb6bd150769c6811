from .inputs import PostFile as PostFile
from .inputs import overlap_of_files as overlap_of_files
from .result import Cell as Cell
from .result import Overlap as Overlap
from .result import Pair as Pair
from .search import find_overlap as find_overlap
from .search import overlap_among as overlap_among
