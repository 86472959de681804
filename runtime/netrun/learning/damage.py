"""Lesions of a network of layers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from netc.base.errors import NetcError, unknown
from netc.ir.arrays import Floats
from netc.ir.layers import LayerGraph, Operation
from netrun.kernels.arrays import Array
from netrun.lesions import ON_UNITS, Lesion

_SILENT = -1e4  # a bias that keeps an output unit off


class Damaged(NamedTuple):
    blocks: dict[str, Floats]
    noise: dict[int, float]  # the SD for a layer


def layers_named(spec: LayerGraph, name: str) -> list[int]:
    """A layer, or the hidden layers of a part."""
    found = [index for index, layer in enumerate(spec.layers) if layer.name == name] or [
        index
        for index, layer in enumerate(spec.layers)
        if layer.name.startswith(f"{name}.") and layer.has_weights and not layer.is_output
    ]
    if not found:
        names = [layer.name for layer in spec.layers if layer.operation != Operation.DROPOUT]
        raise NetcError(unknown("layer", name, [*names, *(name.partition(".")[0] for name in names)]))
    return found


def damage(
    spec: LayerGraph, sizes: Sequence[int], blocks: Mapping[str, Floats], lesions: Sequence[Lesion], seed: int
) -> Damaged:
    damaged = Damaged(dict(blocks), {})
    for lesion in lesions:
        sender, _, receiver = lesion.place.rpartition("->")
        for index in layers_named(spec, receiver):
            layer = spec.layers[index]
            if layer.operation == Operation.WORD_NODES and not sender:
                continue  # these are built from the corpus, and damaged there
            if lesion.method == "activation_noise" and layer.has_weights:
                damaged.noise[index] = float(np.hypot(damaged.noise.get(index, 0), lesion.severity))
            elif lesion.method == "remove_units" and (
                layer.has_weights or layer.operation == Operation.INPUT
            ):
                _remove_units(spec, damaged.blocks, index, lesion.struck(seed, layer.name, sizes[index]))
            elif lesion.method in ON_UNITS or not layer.has_weights:
                raise NetcError(
                    f"{lesion.method} cannot act on {layer.name}, which has no weights of its own"
                )
            else:
                senders = layers_named(spec, sender) if sender else range(len(spec.layers))
                names = [
                    spec.block_name(layer, source)
                    for source in layer.sources
                    if spec.sender(source) in senders
                ]
                if not names:
                    raise NetcError(f"no projection goes from {sender} into {layer.name}")
                for name in names:
                    size = float(np.sqrt((blocks[name] ** 2).mean()))
                    damaged.blocks[name] = lesion.changed(damaged.blocks[name], seed, name, size)
    return damaged


def _remove_units(spec: LayerGraph, blocks: dict[str, Floats], index: int, struck: Array) -> None:
    """Cut everything into the units, and hold them at zero. An input's units lose their outgoing links instead."""
    layer = spec.layers[index]
    if layer.operation == Operation.INPUT:
        for name in (spec.block_name(to, s) for to in spec.layers for s in to.sources if s.layer == index):
            blocks[name] = np.where(struck[:, None], np.float32(0), blocks[name])
        return
    for source in (None, *layer.sources):
        name = spec.block_name(layer, source)
        off = _SILENT if source is None and layer.activation.name in ("LOGISTIC", "SOFTMAX") else 0
        blocks[name] = np.where(np.resize(struck, blocks[name].shape[1]), np.float32(off), blocks[name])
