"""Limits on input. docs/input.md lists them for users."""

MAX_FILE_MB = 100
MAX_UNPACKED_MB = 500
MAX_ROWS = 500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000
MAX_FORMULA_LENGTH = 300
MAX_FORMULA_NESTING = 8
MAX_CATEGORIES = 50

# Two float64 matrices of this side take 3.6 GB.
MAX_SIMILARITY_ROWS = 15_000
MAX_DRAWS = 2_000
MIN_REFERENCE_ROWS = 3

# A fit costs rows³, and each thread holds two such matrices.
MAX_SEARCH_ROWS = 6_000
MAX_SEARCH_DESCRIPTORS = 300
# The scores alone take 2 GB.
MAX_EXHAUSTIVE_DESCRIPTORS = 28

# A project holds results too, and must open again.
MAX_PROJECT_UNPACKED_MB = 1_500
MAX_CANDIDATES = 200_000

MAX_PATTERNS = 5_000
MAX_POINTS = 200_000
MAX_PATTERN_CELLS = 40_000_000  # patterns × points
MIN_POINTS = 10
