"""The corpora that ghaib knows: their entries, licences, files and raw rows."""
