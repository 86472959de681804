"""What a table of latencies holds: which columns are which, and whether its rows are trials or means."""

import re

from attrs import frozen

from netc.base import numerals
from netc.base.errors import NetcError, UsageError, listing, unknown
from netc.base.files import PathLike
from netc.base.headers import ColumnError, heading_key
from netc.base.tables import InputTable, read_table
from netrun.tasks.items import WORD_HEADINGS

UNITS = ("ms", "s", "log10", "ln", "other")
ROWS = ("trials", "means")
NO_COLUMN = "none"

CHECKED = {
    "orthographic_n": ("Ortho_N",),
    "phonological_n": ("Phono_N",),
    "old20": ("OLD",),
    "pld20": ("PLD",),
}
_HEADINGS = {
    "naming": (
        *("latency", "I_NMG_Mean_RT", "naming rt", "naming latency"),
        *("rt", "mean rt", "rt ms", "reaction time", "response time"),
    ),
    "decision": ("I_Mean_RT", "decision rt", "decision latency", "lexical decision rt", "ldt rt"),
    "part_of_speech": ("POS",),
    "morphemes": ("NMorph",),
    **CHECKED,
}
_OPTIONS = {
    "word": "--word-column",
    "naming": "--latency-column",
    "decision": "--decision-column",
    "correct": "--correct-column",
    "part_of_speech": "--pos-column",
    "morphemes": "--morphemes-column",
}
_PARTICIPANT = re.compile("(subject|subj|sub|participant|pp|ppt)(id|nr|no|number)?|runid")
_OF_AN_OBJECT = re.compile(r"(.+)\.(\w+)")  # as E-Prime's Stim.RT and PsychoPy's key_resp.rt

# Words in the heading of an accuracy column. Under the second kind, 1 means wrong.
_RIGHT = ("correct", "accuracy", "acc", "corr")
_WRONG = ("error", "errors", "err", "incorrect")
_VERDICTS = {"correct": True, "incorrect": False, "wrong": False, "error": False}  # under any heading
_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "tosi"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "epätosi"], False)
_BIT = re.compile(r"[01]([.,]0*)?")


@frozen
class Columns:
    """How to read a latency table, where it does not show that itself."""

    word: str | None = None
    latency: str | None = None
    decision: str | None = None
    correct: str | None = None  # or "none"
    part_of_speech: str | None = None
    morphemes: str | None = None
    trim: tuple[float, float] = (200, 3000)  # ms
    trim_sd: float = 0  # from the word's mean; 0 for none
    unit: str | None = None  # one of UNITS
    rows: str | None = None  # one of ROWS
    half: int | None = None  # 1 or 2: use only that half of the words

    def __attrs_post_init__(self) -> None:
        if self.half not in (None, 1, 2):
            raise UsageError(f"the half of the words is 1 or 2, and not {self.half}")
        if not 0 <= self.trim[0] < self.trim[1] or not self.trim_sd >= 0:
            raise UsageError(
                "trimming needs LOW:HIGH in ms with LOW below HIGH, and a number of SDs that is 0 or more"
            )
        if self.unit not in (None, *UNITS):
            raise UsageError(unknown("unit of latency", str(self.unit), UNITS))
        if self.rows not in (None, *ROWS):
            raise UsageError(unknown("kind of row", str(self.rows), ROWS))


@frozen
class LatencyTable:
    table: InputTable
    tasks: dict[str, str]  # the column of each task's latencies
    are_trials: bool
    accuracy: str  # the column that says which trials were right, if one does
    words: list[str]  # for each record
    verdicts: list[bool | None]


def read_latency_table(path: PathLike, columns: Columns) -> LatencyTable:
    table = _read(path, columns)
    tasks: dict[str, str] = {task: task for task in ("naming", "decision") if task in table.columns}
    if "naming" not in tasks and not columns.decision:
        tasks["naming"] = _latency_column(table)
    accuracy = "" if columns.rows == "means" else _accuracy_column(table, list(tasks.values()), columns)
    are_trials = columns.rows == "trials" if columns.rows else _are_trials(table, tasks, accuracy, columns)
    words = table.texts("word")
    if not are_trials:
        return LatencyTable(table, tasks, False, "", words, [True] * len(words))
    verdicts: list[bool | None] = _verdicts(table, accuracy) if accuracy else [True] * len(words)
    # Trials of CAT and cat are of one word, while a table of means may tell March from march.
    lowered = {word: word.lower() for word in set(words)}
    return LatencyTable(table, tasks, True, accuracy, list(map(lowered.__getitem__, words)), verdicts)


def _read(path: PathLike, columns: Columns) -> InputTable:
    named = {
        "word": columns.word,
        "naming": columns.latency,
        "decision": columns.decision,
        "correct": None if columns.correct == NO_COLUMN else columns.correct,
        "part_of_speech": columns.part_of_speech,
        "morphemes": columns.morphemes,
    }
    chosen = {role: heading for role, heading in named.items() if heading}
    try:
        return read_table(path, {"word": WORD_HEADINGS}, _HEADINGS, chosen=chosen)
    except ColumnError as error:
        if error.role not in _OPTIONS:
            raise
        raise NetcError(f"{error} ({_OPTIONS[error.role]} HEADING names the column to use)") from None


def _latency_column(table: InputTable) -> str:
    """The one response time that an experiment program recorded."""
    timed = [
        c for c in table.columns if (parts := _OF_AN_OBJECT.fullmatch(c)) and parts[2].casefold() == "rt"
    ]
    if len(timed) == 1:
        return timed[0]
    choices = listing(timed or table.headings.values(), most=30)
    raise NetcError(
        f"{table.name}:{table.header_line}: no column is headed 'latency' or 'rt'; "
        f"--latency-column HEADING names the column to use, such as {choices}"
    )


def _accuracy_column(table: InputTable, timed: list[str], columns: Columns) -> str:
    if columns.correct:
        return "" if columns.correct == NO_COLUMN else "correct"
    rivals = [c for c in table.columns if c not in table.roles and _heading_words(c) & {*_RIGHT, *_WRONG}]
    rivals = [column for column in rivals if _could_be_verdicts(table, column)]
    objects = {parts[1] for column in timed if (parts := _OF_AN_OBJECT.fullmatch(table.headings[column]))}
    own = [
        column
        for column in rivals
        if any(heading_key(column) == heading_key(o + w) for o in objects for w in _RIGHT)
    ]
    usual = [column for column in rivals if heading_key(column) in (*_RIGHT, *_WRONG)]
    exact = [column for column in usual if heading_key(column) == "correct"]
    for candidates in (own, exact, usual):
        if len(candidates) == 1:
            return candidates[0]
    if rivals:
        raise NetcError(
            f"{table.name}:{table.header_line}: {listing(rivals)} may say which trials were right; "
            f"give --correct-column with its heading, or with '{NO_COLUMN}' to use every row"
        )
    return ""


def _heading_words(heading: str) -> set[str]:
    return {word.casefold() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", heading)}


def _could_be_verdicts(table: InputTable, column: str) -> bool:
    """A column of shares or counts goes with means, and one of keys is no verdict either."""
    cells = [cell for cell in set(table.texts(column)) if not numerals.is_missing(cell)]
    if heading_key(column) in (*_RIGHT, *_WRONG):
        return bool(cells) and (_has_many_repeats(table) or all(_truth(cell) is not None for cell in cells))
    return bool(cells) and all(_truth(cell) is not None for cell in cells)


def _truth(cell: str) -> bool | None:
    if _BIT.fullmatch(cell):
        return cell[0] == "1"
    return _TRUTH.get(cell.casefold(), _VERDICTS.get(cell.casefold()))


def _has_many_repeats(table: InputTable) -> bool:
    words = [word for word in table.texts("word") if word]
    return len(set(words)) <= 0.8 * len(words)


def _are_trials(table: InputTable, tasks: dict[str, str], accuracy: str, columns: Columns) -> bool:
    if _has_many_repeats(table) or any(_PARTICIPANT.fullmatch(heading_key(c)) for c in table.columns):
        return True
    settle = "give --rows trials or --rows means"
    if accuracy:
        heading = table.headings[accuracy]
        is_count = _heading_words(heading) & set(_WRONG) and all(
            map(_is_bit_or_missing, table.texts(accuracy))
        )
        if columns.correct or not is_count:
            return True
        if "errors" not in _heading_words(heading):  # which counts them, so each row sums up several trials
            raise NetcError(
                f"{table.name}: each word has one row, so '{heading}' could mark wrong trials or count a "
                f"word's errors; {settle}"
            )
    # A few repeated words are averaged either way, so it matters only if something would be trimmed.
    words = [word for word in table.texts("word") if word]
    times = [time for column in tasks.values() for time in table.numbers(column) if time and time > 0]
    low, high = columns.trim
    if len(set(words)) < len(words) and not all(low <= time <= high for time in times):
        raise NetcError(
            f"{table.name}: a few words are repeated, so its rows could be trials, which are trimmed to "
            f"{low:g}-{high:g} ms, or means; {settle}"
        )
    return False


def _is_bit_or_missing(cell: str) -> bool:
    return numerals.is_missing(cell) or bool(_BIT.fullmatch(cell))


def _verdicts(table: InputTable, column: str) -> list[bool | None]:
    """Whether each trial was right; None where the table does not say."""
    marks_errors = bool(_heading_words(table.headings[column]) & set(_WRONG))
    texts = table.texts(column)
    verdicts: dict[str, bool | None] = {}
    for cell in dict.fromkeys(texts):
        truth = _truth(cell)
        if numerals.is_missing(cell):  # errors are often the only rows that are marked
            verdicts[cell] = True if marks_errors and not cell else None
        elif truth is None:
            raise table.fault(
                table.records[texts.index(cell)],
                column,
                f"does not say whether the trial was correct; write 1 or 0, or give --correct-column {NO_COLUMN}",
            )
        else:
            verdicts[cell] = not truth if marks_errors and cell.casefold() not in _VERDICTS else truth
    return list(map(verdicts.__getitem__, texts))
