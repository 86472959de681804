"""Checks the inputs and outputs of a network that steps with events: slots, tokens, columns and counted units."""

from collections.abc import Mapping
from typing import Literal

from netc.base import limits
from netc.base.diagnostics import Report
from netc.base.errors import NetcError, listing
from netc.checking.codings import COLUMNS, SLOTS, TOKENS, UNITS, alphabet_of, options_of
from netc.checking.names import distinct, restated
from netc.data.corpora import PRONUNCIATION
from netc.ir.alphabet import Alphabet, Word
from netc.ir.groups import Activation
from netc.ir.ports import LayerPort
from netc.ir.slots import PARTS, Parts, Positions
from netc.ir.vectors import Columns, Features, Tokens, Vectors
from netc.syntax import tree
from netc.syntax.loader import is_shipped
from netc.syntax.program import Program

Role = Literal["input", "output"]

_OF_OUTPUTS = {
    SLOTS: ("linear", "tanh"),
    TOKENS: ("linear", "tanh", "softmax", "ahead"),
    COLUMNS: ("linear", "tanh", "softmax"),
    UNITS: ("linear", "tanh", "softmax", "clamp"),
}
_EXAMPLES = {
    SLOTS: "slots(spelling, 8), slots(spelling, 3, 2, 4) or, with a 'slots' statement, slots(spelling)",
    TOKENS: "tokens(sentence)",
    COLUMNS: "columns(size, furry to flies)",
    UNITS: f"units(100), with at most {limits.LAYER_WIDTH:,}",
}
_SYMBOL = "symbol"


class EventPorts:
    def __init__(self, program: Program, alphabets: Mapping[str, Alphabet], report: Report) -> None:
        self._program = program
        self._alphabets = alphabets
        self._report = report
        self._slots = restated(report, "slots for", program.all(tree.Slots))
        self._feature_tables = restated(report, "features for", program.all(tree.Features))
        self._features: dict[str, Features | None] = {}

    def checked(self, written: tree.Coding, is_input: bool) -> tuple[LayerPort | None, Activation]:
        """The port, as yet without what its corpus gives it, and the kind of an output's units."""
        kind = written.kind.text
        known = [*(["features"] if kind in (SLOTS, TOKENS) else []), *(() if is_input else _OF_OUTPUTS[kind])]
        options = options_of(written, known, self._report)
        kinds = [name for name in options if name.upper() in Activation.__members__]
        if len(kinds) > 1:
            self._report.error(options[kinds[1]].span, f"units cannot be both {kinds[0]} and {kinds[1]}")
        role: Role = "input" if is_input else "output"
        makers = {SLOTS: self._in_slots, TOKENS: self._tokens, COLUMNS: self._columns, UNITS: self._units}
        errors = len(self._report.errors)
        port = makers[kind](written, role, options)
        if port is None and len(self._report.errors) == errors:
            self._report.error(
                written.kind.span, f"this is not how '{kind}' is written", f"write {_EXAMPLES[kind]}"
            )
        return port, Activation[kinds[0].upper()] if kinds else Activation.LOGISTIC

    def _units(self, written: tree.Coding, role: Role, options: Mapping[str, tree.Name]) -> LayerPort | None:
        match _counts(written.arguments):
            case [count] if count:
                return Vectors(role, tuple(str(unit + 1) for unit in range(count)), "clamp" in options)
        return None

    def _columns(
        self, written: tree.Coding, role: Role, options: Mapping[str, tree.Name]
    ) -> LayerPort | None:
        spans = []
        for argument in written.arguments:
            match argument:
                case tree.RunOfColumns(first, last):
                    spans.append((first.text, last.text))
                case tree.Name():
                    spans.append((argument.text, argument.text))
                case _:
                    return None
        return Columns(role, (), spans=tuple(spans))

    def _tokens(self, written: tree.Coding, role: Role, options: Mapping[str, tree.Name]) -> LayerPort | None:
        column, *others = written.arguments
        if others or not isinstance(column, tree.Name):
            return None
        features = self._features_of(column.text, options.get("features"))
        units = features.names if features else ()
        return Tokens(role, units, column=column.text, ahead="ahead" in options, features=features)

    def _in_slots(
        self, written: tree.Coding, role: Role, options: Mapping[str, tree.Name]
    ) -> LayerPort | None:
        alphabet = alphabet_of(written, self._alphabets, self._report)
        counts = _counts(written.arguments[1:])
        if alphabet is None or counts is None:
            return None
        if not counts and alphabet.column in self._slots and "features" not in options:
            return self._parts(alphabet, role, self._slots[alphabet.column])
        if len(counts) not in (1, len(PARTS)) or not 1 <= sum(counts) <= limits.WORD_LENGTH:
            return None
        features = self._features_of(alphabet.column, options.get("features"))
        if features:
            features = self._for_symbols(features, alphabet, options["features"])
        return Positions(alphabet, role, counts=tuple(counts), features=features)

    def _parts(self, alphabet: Alphabet, role: Role, statement: tree.Slots) -> Parts | None:
        rows = [row for row in statement.rows if isinstance(row, tree.SlotUnits)]
        listed = []
        for part in PARTS:
            names = (name for row in rows if row.part.text == part for name in row.names)
            units = distinct(self._report, f"{part} unit", names)
            listed.append(tuple(self._symbols(alphabet, name) for name in units.values()))
            if not units:
                self._report.error(
                    statement.name.span, f"these slots have no {part}", f"add a line: {part} ..."
                )
        rewrites = tuple(
            (self._symbols(alphabet, row.written), self._symbols(alphabet, row.scored))
            for row in statement.rows
            if isinstance(row, tree.Score)
        )
        return Parts(alphabet, role, listed=tuple(listed), rewrites=rewrites)

    def _symbols(self, alphabet: Alphabet, name: tree.Name) -> Word:
        try:
            return alphabet.without_stress(alphabet.read(name.text))
        except NetcError as error:
            self._report.error(name.span, str(error))
            return ()

    def _for_symbols(self, features: Features, alphabet: Alphabet, at: tree.Name) -> Features:
        """With a row for just the symbols of an alphabet."""
        rows = dict(zip(features.symbols, features.values, strict=True))
        symbols = (*alphabet.vowels, *alphabet.consonants)
        if lacking := [symbol for symbol in symbols if symbol not in rows]:
            self._report.error(at.span, f"the table of features has no row for {listing(lacking, 'and')}")
            return features
        return Features(features.names, symbols, tuple(rows[symbol] for symbol in symbols))

    def _features_of(self, column: str, option: tree.Name | None) -> Features | None:
        if option is None:
            return None
        if column not in self._feature_tables:
            hint = f'name a table, as in: features {column} = "features.csv"'
            self._report.error(option.span, f"'{column}' has no features", hint)
            return None
        if column not in self._features:
            path = self._feature_tables[column].path
            self._features[column] = None
            try:
                self._features[column] = self._read_features(path)
            except NetcError as error:
                self._report.error(path.span, str(error))
        return self._features[column]

    def _read_features(self, name: tree.Name) -> Features | None:
        path = self._program.locate(name, self._report)
        if path is None:
            return None
        headings = ("token", "word", "letter", "phoneme", "sound", "segment", "ipa", PRONUNCIATION)
        table = self._program.loader.table(path, {_SYMBOL: headings}, {})
        names = [column for column in table.columns if column != _SYMBOL]
        if not names:
            raise NetcError(f"{table.name}: has no column of features")
        columns = [table.numbers(column) for column in names]
        rows: dict[str, tuple[float, ...]] = {}
        for record, *values in zip(table.records, *columns, strict=True):
            for column, value in zip(names, values, strict=True):
                if value is None or abs(value) > limits.MAGNITUDE:
                    raise table.fault(record, column, "is no number that a feature can have")
            if record.cells[_SYMBOL] in rows:
                raise table.fault(record, _SYMBOL, "has a row already")
            rows[record.cells[_SYMBOL]] = tuple(values)
        if not is_shipped(path):
            self._report.tables.append(table.account())
        return Features(tuple(names), tuple(rows), tuple(rows.values()))


def _counts(arguments: tuple[object, ...]) -> list[int] | None:
    """None unless all are whole numbers that a layer's size allows."""
    numbers = [each.literal if isinstance(each, tree.Formula) else -1.0 for each in arguments]
    if all(0 <= number <= limits.LAYER_WIDTH and number % 1 == 0 for number in numbers):
        return list(map(int, numbers))
    return None
