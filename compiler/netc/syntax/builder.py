"""Builds statement records as the parser reduces. Each method is named after a grammar rule."""

from typing import Any

from attrs import evolve
from lark import Token, Transformer, v_args

from netc.base.diagnostics import SourceFile, Span
from netc.base.errors import normal
from netc.syntax import tree
from netc.syntax.tree import Formula, Name


def _formula(value: Formula | Name) -> Formula:
    return Formula((value,), value.span) if isinstance(value, Name) else value


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    file: SourceFile
    lines_before: int  # the statement being parsed

    def span(self, token: Token) -> Span:
        return Span(self.file, self.lines_before + (token.line or 1), token.column or 1, len(token))

    def name(self, token: Token) -> Name:
        if token.type == "STRING":
            return Name(normal(token[1:-1]), self.span(token))
        return Name(normal(str(token)), self.span(token), token.endswith("]"))

    arrow = sound_kind = dimension_kind = verb = optional = timing = reversed = frozen = manner = (
        part_kind
    ) = name

    def reference(self, first: Name, *rest: Name) -> Name:
        if not rest:
            return first
        last = rest[-1].span
        length = last.column + last.length - first.span.column
        parts = (first, *rest)
        text = ".".join(part.text for part in parts)
        return Name(text, first.span._replace(length=length), any(part.indexed for part in parts))

    def references(self, *items: Any) -> tuple[Any, ...]:
        return items

    settings = syllables = names = sources = corpus_sets = changes = layers = references

    def number(self, token: Token) -> Formula:
        return Formula((float(token),), self.span(token))

    def operation(self, left: Formula | Name, operator: Token, right: Formula | Name) -> Formula:
        return Formula((*_formula(left).terms, *_formula(right).terms, str(operator)), left.span)

    def negative(self, sign: Token, value: Formula | Name) -> Formula:
        return Formula((0.0, *_formula(value).terms, "-"), self.span(sign))

    def positive(self, sign: Token, value: Formula | Name) -> Formula:
        return _formula(value)

    def import_(self, path: Token) -> tree.Import:
        return tree.Import(self.name(path))

    def stand_in(self, path: Token) -> tree.StandIn:
        return tree.StandIn(self.name(path))

    def vote(self, outputs: tuple[Name, ...]) -> tree.Vote:
        return tree.Vote(outputs)

    def parameter(self, name: Name, value: Formula | Name) -> tree.Parameter:
        return tree.Parameter(name, _formula(value))

    def setting(self, name: Name, value: Formula | Name, if_active: str | None) -> tree.Setting:
        return tree.Setting(name, _formula(value), bool(if_active))

    def period(self, keyword: Token, value: Formula | Name) -> tree.Setting:
        return tree.Setting(Name("period", self.span(keyword)), _formula(value))

    def run(self, *settings: tree.Setting) -> tree.Run:
        return tree.Run(settings)

    def pool(self, name: Name, settings: tuple[tree.Setting, ...] | None) -> tree.Pool:
        return tree.Pool(name, settings or ())

    def node(self, *items: Any) -> tree.Nodes:
        return tree.Nodes(items[:-1], items[-1])

    def new_node(
        self, name: Name, times: Token | None, copies: Token | None, frequency: Token | None
    ) -> tree.NewNode:
        return tree.NewNode(name, *(self.number(token) if token else None for token in (copies, frequency)))

    def table(self, name: Name, path: Name, column: Name | None, letters: Token | None) -> tree.Table:
        return tree.Table(name, path, column, self.number(letters) if letters else None)

    def nodes(self, table: Name, column: Name, frequency: Name | None, pool: Name) -> tree.TableNodes:
        return tree.TableNodes(table, column, frequency, pool)

    def link_rows(self, table: Name, columns: tuple[Name, ...] | None) -> tree.LinkRows:
        return tree.LinkRows(table, columns or ())

    def link(
        self, senders: Any, arrow: Name, receivers: Any, rows: Any, weight: Any, back: Any, *rest: Any
    ) -> tree.Link:
        return tree.Link(senders, arrow, receivers, rows, _formula(weight), back and _formula(back), *rest)

    def if_active(self) -> str:
        return "if active"

    def on_selection(self) -> str:
        return "on selection"

    def sounds(self, kind: Name, *names: Name) -> tree.Sounds:
        return tree.Sounds(kind.text, names)

    def archiphoneme(self, name: Name, *vowels: Name) -> tree.Archiphoneme:
        return tree.Archiphoneme(name, vowels)

    def clusters(self, *spellings: Name) -> tree.Clusters:
        return tree.Clusters(spellings)

    def harmony(self, name: Name, *members: Name) -> tree.Harmony:
        return tree.Harmony(name, members)

    def feature(self, name: Name, *members: Name) -> tree.Feature:
        return tree.Feature(name, members)

    def dimension(self, kind: Any, name: Name, *tags: Name) -> tree.Dimension:
        return tree.Dimension(kind.text, name, tags)

    def context(self, name: Name, condition: tree.Condition) -> tree.Context:
        return tree.Context(name, condition)

    def forbid(self, condition: tree.Condition) -> tree.Forbid:
        return tree.Forbid(condition)

    def stem(self, name: Name, classes: Any, frequency: Token | None, *morphs: tree.Morph) -> tree.Stem:
        return tree.Stem(name, classes or (), self.number(frequency) if frequency else None, morphs)

    def suffixes(self, name: Name, *morphs: tree.Morph) -> tree.Suffixes:
        return tree.Suffixes(name, morphs)

    def compete(self, first: Name, second: Name) -> tree.Compete:
        return tree.Compete(first, second)

    def slip(self, name: Name, *items: Any) -> tree.Slip:
        parts = tuple(item for item in items[:-1] if not isinstance(item, tree.KindOf))
        kinds = tuple(item for item in items[:-1] if isinstance(item, tree.KindOf))
        return tree.Slip(name, parts, kinds, bool(items[-1]))

    def kind_of(self, kind: Name, what: Name) -> tree.KindOf:
        return tree.KindOf(kind, what)

    def from_competitor(self) -> bool:
        return True

    def morph(self, spelling: Name, syllables: Any, condition: tree.Condition | None) -> tree.Morph:
        return tree.Morph(spelling, syllables, condition)

    def nothing(self, token: Token) -> Name:
        return Name("", self.span(token))

    def any_of(self, *operands: tree.Condition) -> tree.Combination:
        return tree.Combination("or", operands)

    def all_of(self, *operands: tree.Condition) -> tree.Combination:
        return tree.Combination("and", operands)

    def negation(self, operand: tree.Condition) -> tree.Combination:
        return tree.Combination("not", (operand,))

    def chain(self, name: Name, *items: tree.Control | tree.Valve) -> tree.Chain:
        controls = tuple(item for item in items if isinstance(item, tree.Control))
        return tree.Chain(name, controls, tuple(item for item in items if isinstance(item, tree.Valve)))

    def control(self, optional: Name | None, name: Name, area: tree.Area | None, *rest: Any) -> tree.Control:
        after, above, boost = (value and _formula(value) for value in rest[:3])
        areas = (evolve(area, above=above),) if area else ()
        return tree.Control(bool(optional), name, areas, after, above, boost, *rest[3:])

    def respond(
        self, keyword: Token, response: Name | None, pool: Name, criterion: Formula | Name
    ) -> tree.Respond:
        area = tree.Area(True, pool, None, _formula(criterion), response)
        return tree.Respond(self.name(keyword), area)

    def free(self, name: Name, low: Formula | Name, high: Formula | Name) -> tree.Free:
        return tree.Free(name, _formula(low), _formula(high))

    def target(self, keyword: Token, name: Name, *parts: tree.Input | tree.Response) -> tree.Target:
        return tree.Target(name, parts)

    def other_task(self, name: Name, *parts: tree.Input | tree.Response) -> tree.Target:
        return tree.Target(name, parts, is_task=True)

    def any_target(self, keyword: Token, *parts: tree.Input) -> tree.AnyTarget:
        return tree.AnyTarget(self.name(keyword), parts)

    def prime(self, name: Name, *parts: tree.Input) -> tree.Prime:
        return tree.Prime(name, parts)

    def priming(self, settings: tuple[tree.Setting, ...]) -> tree.Priming:
        return tree.Priming(settings)

    def phrase(self, settings: tuple[tree.Setting, ...]) -> tree.Phrase:
        return tree.Phrase(settings)

    def reading(self, settings: tuple[tree.Setting, ...]) -> tree.Reading:
        return tree.Reading(settings)

    def timed_input(self, manner: Name, *items: Any) -> tree.Input:
        *nodes, level, onset, cue, duration = items
        return tree.Input(
            manner,
            tuple(nodes),
            _formula(level),
            onset and _formula(onset),
            cue,
            duration and _formula(duration),
        )

    def response(self, name: Name, *outputs: Name) -> tree.Response:
        return tree.Response(name, outputs)

    def stimulus(self, pools: tuple[Name, ...]) -> tree.Stimulus:
        return tree.Stimulus(pools)

    def version(self, name: Name, percent: Token, without: tuple[Name, ...] | None) -> tree.Version:
        return tree.Version(name, self.number(percent), without or ())

    def valve(self, name: Name, origin: Name, destination: Name) -> tree.Valve:
        return tree.Valve(name, origin, destination)

    def area(self, verb: Name, name: Name, slot: Name | None) -> tree.Area:
        return tree.Area(verb.text == "says", name, slot)

    def symbols(self, name: Name, *rows: tree.Sounds | tree.Stress) -> tree.Symbols:
        return tree.Symbols(name, rows)

    def stress(self, none: Name, one: Name, two: Name, before: bool | None) -> tree.Stress:
        return tree.Stress((none, one, two), bool(before))

    def before(self) -> bool:
        return True

    def corpus(self, path: Name, sets: tuple[tuple[str, Any], ...] | None) -> tree.Corpus:
        training, held_out, shares = (
            tuple(item for kind, items in sets or () if kind == wanted for item in items)
            for wanted in ("train", "hold", "%")
        )
        return tree.Corpus(path, training, held_out, shares)

    def train_on(self, keyword: Token, *names: Name) -> tuple[str, Any]:
        return "train", names

    def hold_out(self, *names: Name) -> tuple[str, Any]:
        return "hold", names

    def hold_out_share(self, percent: Token) -> tuple[str, Any]:
        return "%", [self.number(percent)]

    def input(self, name: Name, coding: tree.Coding) -> tree.Layer:
        return tree.Layer(name, coding)

    def output(self, name: Name, coding: tree.Coding, sources: Any, settings: Any) -> tree.Layer:
        return tree.Layer(name, coding, None, sources, settings or ())

    def layer(
        self, name: Name, shape: tree.Shape, reverse: Name | None, sources: Any, settings: Any
    ) -> tree.Layer:
        return tree.Layer(name, shape, reverse, sources, settings or ())

    def coding(self, kind: Name, *items: Any) -> tree.Coding:
        return tree.Coding(kind, items[:-1], items[-1] or ())

    def run_of_columns(self, first: Name, last: Name) -> tree.RunOfColumns:
        return tree.RunOfColumns(first, last)

    def slots(self, column: Name, *rows: tree.SlotUnits | tree.Score) -> tree.Slots:
        return tree.Slots(column, rows)

    def slot_units(self, part: Name, *names: Name) -> tree.SlotUnits:
        return tree.SlotUnits(part, names)

    def features(self, column: Name, path: Name) -> tree.Features:
        return tree.Features(column, path)

    def settle(self, settings: tuple[tree.Setting, ...]) -> tree.Settle:
        return tree.Settle(settings)

    def examples(self, settings: tuple[tree.Setting, ...]) -> tree.Examples:
        return tree.Examples(settings)

    def task(self, name: Name, given: Any, wanted: Any, without: Any, settings: Any) -> tree.Task:
        return tree.Task(name, given, wanted, without or (), settings or ())

    def shape(self, kind: Name, *arguments: Formula | Name | None) -> tree.Shape:
        return tree.Shape(kind, tuple(_formula(argument) for argument in arguments if argument))

    def plain_shape(self, size: Formula | Name, kind: Name) -> tree.Shape:
        return self.shape(kind, size)

    def source(self, timing: Name | None, layer: Name, within: Formula | Name | None) -> tree.Source:
        return tree.Source(timing, layer, _formula(within) if within else None)

    def train(self, keyword: Token, name: Name | None, *items: Any) -> tree.Train:
        settings = tuple(item for item in items if isinstance(item, tree.Setting))
        lists = [item for item in items if isinstance(item, tuple)]
        frozen, only = (
            tuple(name for kind, names in lists if kind == wanted for name in names)
            for wanted in ("freeze", "only")
        )
        return tree.Train(name or self.name(keyword), settings, frozen, only)

    def freeze(self, *layers: Name) -> tuple[str, Any]:
        return "freeze", layers

    def only(self, *names: Name) -> tuple[str, Any]:
        return "only", names

    def part(self, name: Name, path: Name, frozen: Name | None) -> tree.Part:
        return tree.Part(name, path, bool(frozen))

    def replace(self, old: Name, new: Name) -> tree.Replace:
        return tree.Replace(old, new)

    def decide(self, keyword: Token, settings: tuple[tree.Setting, ...]) -> tree.Decide:
        return tree.Decide(self.name(keyword), settings)

    def latency(self, keyword: Token, value: Formula | Name) -> tree.Latency:
        return tree.Latency(self.name(keyword), _formula(value))

    def line(self, keyword: Token, task: Name, settings: tuple[tree.Setting, ...]) -> tree.Line:
        return tree.Line(task, settings)

    def function(self, name: Name, argument: Formula | Name) -> Formula:
        return Formula((*_formula(argument).terms, name._replace(text=f"{name.text}()")), name.span)

    def score(self, written: Name, scored: Name) -> tree.Score:
        return tree.Score(written, scored)

    rewrite = score
