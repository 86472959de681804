"""Finds the network that a user means, and makes sure that it matches its sources."""

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from netc.base import outputs
from netc.base.cache import cache_file, trim_cache
from netc.base.diagnostics import CompileError, Diagnostic, render
from netc.base.errors import NetcError, listing, nearest
from netc.base.files import (
    CHECKPOINT_SUFFIX,
    COMPILED_SUFFIX,
    SOURCE_SUFFIX,
    WEIGHTS_SUFFIX,
    PathLike,
    digest,
    one_command,
    read_text,
    write_atomically,
)
from netc.base.notices import log
from netc.base.stamps import stored_kind
from netc.ir import storage
from netc.ir.network import Build, Network
from netc.stored import read_build, read_trained
from netc.syntax.loader import Loader, bundled_folder, bundled_models, is_bundled, shown

LAST_COMPILED = ".netc-last"


def find_source(name: PathLike) -> Path:
    """A path or, failing that, a bundled model. The ending `.net` may be left out."""
    given = os.fspath(name)
    for candidate in (given, given + SOURCE_SUFFIX):
        if os.path.isfile(candidate):
            return Path(candidate)
    for candidate in (given, given + SOURCE_SUFFIX):
        if candidate in bundled_models():
            return bundled_folder() / candidate
    beside = (
        [str(path) for path in Path(given).parent.glob(f"*{SOURCE_SUFFIX}*")] if "\0" not in given else []
    )
    close = nearest(given, list(dict.fromkeys([*beside, *bundled_models()])), cutoff=0.6)
    hint = f"did you mean {listing(close)}?" if close else "'netc examples' lists the bundled models"
    raise NetcError(f"there is no file or bundled model '{given}'; {hint}")


def check(source: PathLike) -> list[Diagnostic]:
    """A source's errors or, if it has none, its warnings and notes."""
    from netc.compiling import compile_source

    try:
        compiled = compile_source(_announced(source), Loader())
        if compiled.tables:
            log.info(compiled.tables)
        return [*compiled.warnings, *compiled.notes]
    except CompileError as error:
        return list(error.diagnostics)


def compile(source: PathLike, output: PathLike | None = None, *, force: bool = False) -> Network:
    """Compile a source, and write the network to `output` if that is given."""
    with one_command():
        path = _announced(source)
        outputs.claim(output, outputs.COMPILED, force)
        build = _build(path)
        if output is not None:
            outputs.write(output, outputs.COMPILED, _encoded(build, path, Path(output)), force)
    return _used(build, path)


def compile_here(source: str, output: Path | None, force: bool) -> tuple[Network, Path]:
    """Compile to a file, and remember it as this folder's network, or remember that it failed."""
    output = output or Path(Path(source).name.removesuffix(SOURCE_SUFFIX) + COMPILED_SUFFIX)
    try:
        _remember(source, None)
    except NetcError:
        if os.path.exists(LAST_COMPILED):  # it would go on naming an older network
            raise
        return compile(source, output, force=force), output
    network = compile(source, output, force=force)
    _remember(source, str(output))
    return network, output


def load(network: Network | PathLike | None = None) -> Network:
    """The network from a source, a bundled model or a compiled file; by default, the one last compiled here."""
    if isinstance(network, Network):
        return network
    path = find_source(_last_compiled() if network is None else network)
    log.info(f"using {shown(path)}")
    if stored_kind(path) == outputs.WEIGHTS.name or path.suffix.lower() in (
        WEIGHTS_SUFFIX,
        CHECKPOINT_SUFFIX,
    ):
        trained = read_trained(path)
        if trained.network is None:
            raise NetcError(f"{path}: holds only weights; name the network that they belong to")
        return replace(trained.network, weights=trained.weights, folder=str(path.parent))
    return _used(*(_refreshed(path) if _is_compiled(path) else (_cached(path), path)))


def with_corpus(source: Network | PathLike | None, corpus: PathLike) -> Network:
    """A source's network for another corpus, whose name it takes. Symbols that do not fit are worked out anew."""
    from netc.compiling import compile_source

    if source is None or isinstance(source, Network) or _is_compiled(find_source(source)):
        raise NetcError("another corpus needs a source, as in: netrun train reader.net --corpus words.tsv")
    if not os.path.isfile(corpus):
        raise NetcError(f"{corpus}: there is no such file")
    path = _announced(source)
    compiled = compile_source(path, Loader(), corpus=Path(corpus))
    if compiled.network.parts or not compiled.network.layout.layers:
        raise NetcError(f"{shown(path)}: only a network of its own layers can be given another corpus")
    network = replace(compiled.network, name=Path(corpus).name.partition(".")[0] or path.stem)
    build = Build(network, path.name, False, "", render(compiled.warnings), compiled.tables)
    return replace(_used(build, path), folder=".")


def _announced(source: PathLike) -> Path:
    path = find_source(source)
    if _is_compiled(path):
        raise NetcError(f"{path}: this is a compiled file; give the {SOURCE_SUFFIX} source")
    log.info(f"using {shown(path)}")
    return path


def _is_compiled(path: Path) -> bool:
    return path.suffix.lower() == COMPILED_SUFFIX or stored_kind(path) is not None


def _build(source: Path) -> Build:
    from netc.compiling import compile_source

    compiled = compile_source(source, Loader())
    warnings = render(compiled.warnings)
    return Build(compiled.network, source.name, is_bundled(source), _compiler(), warnings, compiled.tables)


def _used(build: Build, source: Path) -> Network:
    if build.tables:
        log.info(build.tables)
    if build.warnings:
        log.warning(build.warnings)
    return replace(build.network, folder="." if is_bundled(source) else str(source.parent))


def _encoded(build: Build, source: Path, output: Path) -> bytes:
    if not build.bundled:
        home = os.path.realpath(source.parent)
        with suppress(ValueError):  # another drive has no relative path
            home = os.path.relpath(home, Path(os.path.realpath(output)).parent)
        build = replace(build, source=Path(home, source.name).as_posix())
    return storage.encoded(outputs.COMPILED.name, build)


def _cached(source: Path) -> Build:
    """A source's network, from the user's cache if nothing has changed."""
    copy = cache_file("networks", digest(os.path.abspath(source), str(source)) + COMPILED_SUFFIX)
    if copy is None:
        return _build(source)
    with suppress(NetcError):
        build = read_build(copy)
        if _is_fresh(build, source):
            return build
    build = _build(source)
    with suppress(NetcError):
        storage.save(copy, outputs.COMPILED.name, build)
    trim_cache()
    return build


def _refreshed(path: Path) -> tuple[Build, Path]:
    """A compiled file's network, rebuilt if its sources are there and have changed."""
    build = read_build(path)
    source = Path(
        os.path.normpath(Path(os.path.realpath(path) if path.is_symlink() else path).parent / build.source)
    )
    moved = build.bundled and os.path.isfile(source)  # the user's copy now comes before the bundled model
    if build.bundled and not moved:
        source = bundled_folder() / build.source
    if not os.path.isfile(source):
        log.info(f"its source {build.source} is not here, so it runs as it was compiled")
        return build, path
    if moved or not _is_fresh(build, source):
        log.info(f"{path} is out of date; rebuilding it from {shown(source)}")
        build = _build(source)
        with suppress(NetcError):  # the new network runs even if it cannot be kept
            write_atomically(path, _encoded(build, source, path))
    return build, source


def _is_fresh(build: Build, source: Path) -> bool:
    """Whether each file, looked up anew, has the content that it was compiled with."""
    loader, paths = Loader(), list[Path]()
    for dependency in build.network.dependencies:
        path = loader.find(dependency.name, paths[dependency.importer]) if paths else source
        try:
            if path is None or loader.digest(path) != dependency.digest:
                return False
        except NetcError:
            return False
        paths.append(path)
    return build.compiler == _compiler()


@cache
def _compiler() -> str:
    from importlib.resources import files

    code = sorted(Path(__file__).parent.rglob("*.py"))
    return digest(
        files("netc.grammar").joinpath("net.lark").read_bytes(), *(path.read_bytes() for path in code)
    )


def _remember(source: str, output: str | None) -> None:
    write_atomically(LAST_COMPILED, json.dumps({"source": source, "output": output}) + "\n")


def _last_compiled() -> str:
    if not os.path.exists(LAST_COMPILED):
        raise NetcError(
            "nothing has been compiled in this folder; name a network, or run 'netc compile' first"
        )
    try:
        last = json.loads(read_text(LAST_COMPILED))
        source, output = last["source"], last["output"]
    except (ValueError, KeyError, TypeError):
        raise NetcError(f"{LAST_COMPILED}: is damaged; run 'netc compile' again") from None
    if output is None:
        raise NetcError(f"the last compile in this folder, of {source}, failed; fix it and compile again")
    return str(output if os.path.isfile(str(output)) else source)
