from .inputs import PostFile as PostFile
from .inputs import overlap_of_files as overlap_of_files
from .result import Overlap as Overlap
from .result import OverlapCell as OverlapCell
from .result import PostPair as PostPair
from .result import check_pairs_file as check_pairs_file
from .search import find_overlap as find_overlap
from .search import overlap_among as overlap_among
