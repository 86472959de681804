"""Sizes past which input is refused. `docs/files.md` lists them for users."""

FILE_BYTES = 200_000_000
SOURCE_BYTES = 50_000_000
IMPORT_DEPTH = 32
NESTING = 50  # brackets within brackets, and definitions that use other definitions
STATEMENT_CHARACTERS = 1_000_000
ERRORS_SHOWN = 20
INDICES = 1_000  # in one range
NODES = 2_000_000
LINKS = 30_000_000
FORMS = 5_000_000  # combinations of form tags
CHAIN_DEPTH = 8
CONTROLS = 250
WORD_LENGTH = 128  # letters or phonemes
STEPS = 100_000  # in one run
RUNS = 10**12
THREADS = 1024
TRACE_CELLS = 20_000_000  # steps times nodes
MAGNITUDE = 1e12  # of any parameter
LAYERS = 100
LAYER_WIDTH = 16_384  # units
WEIGHTS = 200_000_000
BATCH = 1_000_000  # samples
UPDATES = 10**9
GRID_POINTS = 1_000_000
PARTS = 20
PART_DEPTH = 3
