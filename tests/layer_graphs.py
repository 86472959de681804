"""Random sources of layers over the German corpus."""

from hypothesis import strategies as st


@st.composite
def graphs(draw):
    """A random encoder and decoder, wired in any of the ways that the language allows."""

    def some(names):
        return draw(st.lists(st.sampled_from(names), unique=True, max_size=2)) if names else []

    def shape(recurrent=False):
        size = draw(st.sampled_from([3, 7, 70]))
        plain = [f"{size} {units}" for units in ("tanh", "logistic", "softmax", "linear")]
        leaky = [f"leaky({size}, {units})" for units in ("logistic", "tanh", "linear")]
        stateful = [f"srn({size}, tanh)", f"srn({size}, logistic)", f"lstm({size})", *leaky]
        return draw(st.sampled_from(stateful if recurrent else stateful + plain))

    def layer(name, form, *sources):
        settings = f" {{ rate = {draw(st.sampled_from([0.3, 0.8, 1]))} }}" if "leaky" in form else ""
        lines.append(f"layer {name} = {form} from {', '.join(dict.fromkeys(sources))}{settings}")

    coding = draw(st.sampled_from(["symbols(spelling)", "vc_clusters(spelling) with open_bigrams, end"]))
    lines, encoders = [f"input letters = {coding}"], ["letters"]
    for name in ("e1", "e2")[: draw(st.integers(1, 2))]:
        direction = draw(st.sampled_from(["", " reversed"]))
        layer(name, shape() + direction, encoders[-1], *some([*encoders, "previous letters"]))
        encoders.append(name)
    size = draw(st.sampled_from([4, 66]))
    layer("plan", f"{size} tanh", f"last {encoders[-1]}", *some([f"last {name}" for name in encoders]))
    layer("d1", shape(recurrent=True), "plan", *some(["previous said", "previous d2", "last e1"]))
    extra = some(["plan", "previous said"])
    if draw(st.booleans()):
        layer("memory", f"{size} tanh", encoders[-1])
        layer("query", f"{size} linear", "d1")
        layer("focus", "attention(memory)", draw(st.sampled_from(["query", "plan"])))
        extra.append("focus")
    layer("d2", shape(), "d1", *extra)
    options = draw(
        st.sampled_from(
            ["vc_clusters(pronunciation) with open_bigrams,", "symbols(pronunciation) with softmax,"]
        )
    )
    lines.append(f"output said = {options} stress, end from {', '.join(['d2', *some(['d1', 'plan'])])}")
    if coding == "symbols(spelling)" and draw(st.booleans()):
        lines.insert(1, "output next = symbols(spelling) with ahead, end from e1")
    return "\n".join(lines)
