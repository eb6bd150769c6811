"""Tables as people save them, read into columns of text.

The kind of a file comes from its content, the separator and the header row from the columns that
the caller needs. Cells stay text, so "NA", "NONE" and "nan" mean themselves.
"""

from ghaib.reading.columns import Columns
from ghaib.reading.table import Kind, read_table

__all__ = ["Columns", "Kind", "read_table"]
