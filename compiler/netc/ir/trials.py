"""The trials of a localist network that are declared by hand, rather than made from stems and forms."""

from attrs import frozen

from netc.ir.arrays import require, require_indices

SHARES = 1000  # a version's share of the trials is counted in thousandths


@frozen
class Target:
    name: str
    starts: tuple[tuple[int, int], ...]  # a node, and the parameter that it starts at
    responses: dict[str, str]  # the category of each listed output; the first is the intended one
    otherwise: str


@frozen
class Version:
    """The network that some of the trials run in."""

    name: str
    share: int
    without: tuple[int, ...]  # nodes


@frozen(eq=False)
class Trials:
    targets: tuple[Target, ...] = ()
    stimulus: tuple[int, ...] = ()  # a pool for each letter of a typed target
    versions: tuple[Version, ...] = ()

    def check(self, nodes: int, pools: int, parameters: int) -> None:
        starts = [start for target in self.targets for start in target.starts]
        require_indices("started nodes", [node for node, _ in starts], nodes)
        require_indices("starting activations", [parameter for _, parameter in starts], parameters)
        require_indices("stimulus pools", self.stimulus, pools)
        require_indices(
            "absent nodes", [node for version in self.versions for node in version.without], nodes
        )
        shares = [version.share for version in self.versions]
        require(
            not shares or (sum(shares) == SHARES and min(shares) > 0),
            "the versions do not share out the trials",
        )
