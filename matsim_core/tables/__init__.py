"""Bytes to DataFrame: the one reader of text tables and workbooks."""
