"""A Pygments lexer for `.net` sources. It takes its keywords from the grammar."""

from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

from netc.syntax.parser import keywords


class NetLexer(RegexLexer):
    name = "netc"
    aliases = ("net", "netc")
    filenames = ("*.net",)
    tokens = {  # noqa: RUF012
        "root": [
            (r"\s+", Whitespace),
            (r"#.*", Comment.Single),
            (r'"[^"\n]*"', String),
            (r"(\d+\.\d*|\.\d+|\d+)([eE][+-]?\d+)?(?![\w.])", Number),
            (words(keywords(), suffix=r"\b"), Keyword),
            (r"<->|->|[-+*/^=%]", Operator),
            (r"[{}\[\](),.]", Punctuation),
            (r'[^\s#"{}\[\](),.=+*/^%<>-]+', Name),
        ]
    }
